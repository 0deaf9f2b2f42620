// The other side of newtonsoft_test.cpp: newtonsoft_peer (rewrite | make) (compact | pretty).
// `rewrite` reads ours.json and checks its values; `make` makes up rows. Both write theirs.json.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Newtonsoft.Json;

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
