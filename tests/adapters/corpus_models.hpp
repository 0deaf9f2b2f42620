// Structs for the files in the corpus's unity and newtonsoft folders.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <keepsake/adapters.hpp>

namespace corpus_models {

using std::string;
using std::vector;
using strings = vector<string>;
using floats = vector<float>;

// ceres_graph.json
struct NodeType {
    string _class, _ns, _asm;
};
struct Connection {
    string nodeId, portId;
    int portIndex;
};
struct Port {
    string type, propertyName;
    int arrayIndex;
    vector<Connection> connections;
};
struct Node {
    keepsake::rect graphPosition;
    string description, guid;
    NodeType nodeType;
    strings genericParameters;
    string serializedData;
    int executionPath;
    vector<Port> portData;
    strings uobjectLinks;
};
struct Path {
    vector<int> path;
};
struct Graph {
    strings variableData;
    vector<Node> nodeData;
    strings nodeGroups;
    vector<Path> nodeDependencyPath;
    strings subGraphData;
};

// geo_countries_nl.json
struct Country {
    string id, text;
};
struct Countries {
    vector<Country> entries;
};

// mapeditor_save.json
struct Map {
    keepsake::vector3_int gridSize;
    vector<int> cubeTypes, navIndex, rotationEncoded;
};

// nuix_room.json
struct Thing {
    string itemID;
    float position_x, position_y, position_z, rotation_x, rotation_y, rotation_z, rotation_w;
    int itemType;
};
struct Light {
    string itemID;
    float position_x, position_y, position_z, rotation_x, rotation_y, rotation_z, rotation_w;
    int itemType;
    bool isTurnedON;
    int colorIndex;
};
struct Action {
    string actionID, senderID, senderMethod;
    strings senderArgs;
    string receiverID, receiverMethod;
    strings receiverArgs;
};
struct Room {
    vector<Thing> itemsData, textPlateItemsData;
    vector<Light> lightItemsData;
    vector<Thing> buttonItemsData, imageItemsData, videoItemsData, audioItemsData, cameraItemsData,
        weightScalerItemsData;
    vector<Action> actionData;
};

// dls_chip.json
struct Pin {
    string Name;
    int ID;
    keepsake::vector2 Position;
    int BitCount, Colour, ValueDisplayMode;
};
struct PinTint {
    int PinColour, PinID;
};
struct SubChip {
    string Name;
    int ID;
    string Label;
    keepsake::vector2 Position;
    vector<PinTint> OutputPinColourInfo;
    std::optional<vector<int>> InternalData;
};
struct PinAddress {
    int PinID, PinOwnerID;
};
struct Wire {
    PinAddress SourcePinAddress, TargetPinAddress;
    int ConnectionType, ConnectedWireIndex, ConnectedWireSegmentIndex;
    vector<keepsake::vector2> Points;
};
struct Chip {
    int ChipType;
    keepsake::color Colour;
    std::optional<vector<int>> Displays;
    vector<Pin> InputPins;
    string Name;
    int NameLocation;
    vector<Pin> OutputPins;
    keepsake::vector2 Size;
    vector<SubChip> SubChips;
    vector<Wire> Wires;
};

// wrath_buff.jbp
enum class StackingRule : std::uint8_t { Stack, Replace };
struct Text {
    string m_Key;
};
struct Icon {
    string guid;
    std::int64_t fileid;
};
struct Link {
    string AssetId;
};
struct Buff {
    string PrototypeLink;
    strings m_Overrides, Components;
    string Comment;
    bool m_AllowNonContextActions;
    Text m_DisplayName, m_Description, m_DescriptionShort;
    Icon m_Icon;
    bool IsClassFeature;
    string m_Flags;
    StackingRule Stacking;
    int Ranks;
    bool TickEachSecond;
    string Frequency;
    Link FxOnStart, FxOnRemove;
    strings ResourceAssetIds;
};
using Blueprint = std::variant<Link, Buff>;
struct BlueprintFile {
    string AssetId;
    Blueprint Data;
};

// solo_frame.json
struct Box3 {
    int instanceId, labelId;
    string labelName;
    floats translation, size, rotation, velocity, acceleration;
};
struct Box2 {
    int instanceId, labelId;
    string labelName;
    floats origin, dimension;
};
struct Keypoint {
    int index;
    floats location;
    int state;
};
struct Pose {
    int instanceId, labelId;
    string pose;
    vector<Keypoint> keypoints;
};
struct Instance {
    int instanceId, labelId;
    string labelName;
    vector<int> color;
};
struct Semantic {
    string labelName;
    vector<int> pixelValue;
};
template <class Box> struct Boxes {
    string id, sensorId, description;
    vector<Box> values;
};
struct Poses {
    string id, sensorId, description, templateId;
    vector<Pose> values;
};
template <class Part> struct Segments {
    string id, sensorId, description, imageFormat;
    floats dimension;
    string filename;
    vector<Part> instances;
};
using Annotation = std::variant<Boxes<Box3>, Boxes<Box2>, Poses, Segments<Instance>, Segments<Semantic>>;
struct Camera {
    string id, description;
    floats position, rotation, velocity, acceleration;
    string filename, imageFormat;
    floats dimension;
    string projection;
    std::array<float, 9> matrix;
    vector<Annotation> annotations;
};
using Capture = std::variant<Camera>;
struct Rendered {
    int labelId, instanceId;
    vector<int> color;
    int visiblePixels;
};
struct Counted {
    int labelId;
    string labelName;
    int count;
};
struct Number {
    string id, sensorId, annotationId, description;
    std::int64_t value;
};
template <class Row> struct Rows {
    string id, sensorId, annotationId, description;
    vector<Row> values;
};
using Metric = std::variant<Number, Rows<Rendered>, Rows<Counted>>;
struct Frame {
    int frame, sequence, step;
    vector<Capture> captures;
    vector<Metric> metrics;
};

}  // namespace corpus_models

namespace keepsake {

template <> struct describe<corpus_models::Blueprint> {
    static constexpr auto value = tagged(tag<corpus_models::Link>("Link"),
                                         tag<corpus_models::Buff>("618a7e0d54149064ab3ffa5d9057362c, BlueprintBuff"))
                                      .key("$type");
};
template <> struct describe<corpus_models::Capture> {
    static constexpr auto value =
        tagged(tag<corpus_models::Camera>("type.unity.com/unity.solo.RGBCamera")).key("@type");
};
template <> struct describe<corpus_models::Annotation> {
    template <std::size_t I> using kind = std::variant_alternative_t<I, corpus_models::Annotation>;
    static constexpr auto value = tagged(tag<kind<0>>("type.unity.com/unity.solo.BoundingBox3DAnnotation"),
                                         tag<kind<1>>("type.unity.com/unity.solo.BoundingBox2DAnnotation"),
                                         tag<kind<2>>("type.unity.com/unity.solo.KeypointAnnotation"),
                                         tag<kind<3>>("type.unity.com/unity.solo.InstanceSegmentationAnnotation"),
                                         tag<kind<4>>("type.unity.com/unity.solo.SemanticSegmentationAnnotation"))
                                      .key("@type");
};
template <> struct describe<corpus_models::Metric> {
    template <std::size_t I> using kind = std::variant_alternative_t<I, corpus_models::Metric>;
    static constexpr auto value = tagged(tag<kind<0>>("type.unity.com/unity.solo.GenericMetric"),
                                         tag<kind<1>>("type.unity.com/unity.solo.RenderedObjectInfoMetric"),
                                         tag<kind<2>>("type.unity.com/unity.solo.ObjectCountMetric"))
                                      .key("@type");
};

}  // namespace keepsake
