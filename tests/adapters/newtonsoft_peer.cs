// The other side of newtonsoft_test.cpp: newtonsoft_peer (rewrite | make | forms) (compact | pretty).
// `rewrite` reads ours.json and checks its values; `make` makes up rows, and `forms` a Forms. All write theirs.json.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;

enum Mood { Calm, Angry }

class Row {
    public float single;
    public uint singleBits;
    public double wide;
    public ulong wideBits;
    public string text;
    public int[] codes;
    public Mood mood;
    public Dictionary<Mood, long> counts = new Dictionary<Mood, long>();
    public byte[] blob;
    public bool? maybe;
}

[Flags] enum Harm { None = 0, Fire = 1, Ice = 2, Steam = 3, Wind = 4, Blizzard = 6, Acid = 8, Doom = int.MinValue }

class Forms {
    public IEnumerable<Harm> harms = Enumerable.Range(0, 17).Concat(new[] { 65, int.MinValue + 7 }).Cast<Harm>();
    public Dictionary<Harm, int> byHarm = new Dictionary<Harm, int> { { (Harm)7, 1 }, { (Harm)65, 2 } };
    public Dictionary<float, int> byFloat = new Dictionary<float, int> {
        { float.NegativeInfinity, 1 }, { 0, 2 }, { 1e-5f, 3 }, { 0.15f, 4 }, { 100, 5 }, { 1e7f, 6 }
    };
    public Dictionary<bool, int> byBool = new Dictionary<bool, int> { { false, 1 }, { true, 2 } };
    public TimeSpan[] spans = {
        TimeSpan.Zero, TimeSpan.FromSeconds(90), TimeSpan.FromMilliseconds(-1500), TimeSpan.FromHours(49),
        TimeSpan.MinValue, TimeSpan.MaxValue
    };
    public DateTime[] times = { default(DateTime), new DateTime(1970, 1, 2, 0, 0, 0, 250, DateTimeKind.Utc) };
}

static class Peer {
    static uint BitsOf(float number) => BitConverter.ToUInt32(BitConverter.GetBytes(number), 0);
    static ulong BitsOf(double number) => (ulong)BitConverter.DoubleToInt64Bits(number);
    static string TextOf(int[] codes) => string.Concat(codes.Select(char.ConvertFromUtf32));

    static Row MakeRow(Random random, int index) {
        var row = new Row { mood = (Mood)(index % 2), blob = new byte[index % 7] };
        double[] special = { double.PositiveInfinity, double.NegativeInfinity, 0, 1e7, 1e15, 1e-4, 1e-5, float.MaxValue };
        row.wide = index < special.Length ? special[index]
                                          : (random.NextDouble() - 0.5) * Math.Pow(10, random.Next(-12, 22));
        row.single = (float)row.wide;
        row.singleBits = BitsOf(row.single);
        row.wideBits = BitsOf(row.wide);
        row.codes = new[] { index % 256, random.Next(0x100, 0xD800), random.Next(0x10000, 0x110000) };
        row.text = TextOf(row.codes);
        if (index % 3 == 0) row.counts[row.mood] = long.MinValue + index;
        random.NextBytes(row.blob);
        if (index % 4 == 0) row.maybe = true;
        return row;
    }

    static int Main(string[] args) {
        if (args[0] == "forms") {
            File.WriteAllText("theirs.json", JsonConvert.SerializeObject(new Forms(), new StringEnumConverter()));
            return 0;
        }
        var random = new Random(5);
        List<Row> rows = args[0] == "make" ? Enumerable.Range(0, 1000).Select(i => MakeRow(random, i)).ToList()
                                           : JsonConvert.DeserializeObject<List<Row>>(File.ReadAllText("ours.json"));
        foreach (Row row in rows) {
            if (BitsOf(row.single) == row.singleBits && BitsOf(row.wide) == row.wideBits && row.text == TextOf(row.codes))
                continue;
            Console.Error.WriteLine("read as another value: " + JsonConvert.SerializeObject(row));
            return 1;
        }
        string text = JsonConvert.SerializeObject(rows, args[1] == "pretty" ? Formatting.Indented : Formatting.None);
        File.WriteAllText("theirs.json", text.Replace(Environment.NewLine, "\n"));
        return 0;
    }
}
