/// An argument or a result of a D-Bus call. File descriptors are not carried.
package indirect enum BusValue: Equatable, Sendable {
  case bool(Bool)
  case byte(UInt8)
  case int16(Int16)
  case uint16(UInt16)
  case int32(Int32)
  case uint32(UInt32)
  case int64(Int64)
  case uint64(UInt64)
  case double(Double)
  /// It ends at any NUL. One that holds a Unicode noncharacter fails the call.
  case string(String)
  case objectPath(String)
  case signature(String)
  /// An empty array has a type too, so the elements' signature is spelt out.
  case array(of: String, [BusValue])
  case structure([BusValue])
  /// An element of an array that is a dictionary.
  case entry(BusValue, BusValue)
  case variant(BusValue)

  /// `as`
  package static func strings(_ texts: [String]) -> BusValue { .array(of: "s", texts.map(string)) }

  /// `ay`
  package static func bytes(_ bytes: [UInt8]) -> BusValue { .array(of: "y", bytes.map(byte)) }

  /// `a{sv}`
  package static func properties(_ values: [String: BusValue]) -> BusValue {
    .array(of: "{sv}", values.map { .entry(.string($0.key), .variant($0.value)) })
  }

  /// The text of a string, a path or a signature, also inside a variant.
  package var text: String? {
    switch self {
    case .string(let text), .objectPath(let text), .signature(let text): text
    case .variant(let value): value.text
    default: nil
    }
  }

  /// The members of an array or a structure, also inside a variant. Anything else has none.
  package var elements: [BusValue] {
    switch self {
    case .array(_, let values), .structure(let values): values
    case .variant(let value): value.elements
    default: []
    }
  }

  /// Whether it is the boolean true, also inside a variant.
  package var isTrue: Bool { self == .bool(true) || self == .variant(.bool(true)) }

  /// The bytes among its elements.
  package var bytes: [UInt8] { elements.compactMap { if case .byte(let byte) = $0 { byte } else { nil } } }

  /// The entries among its elements whose keys are text.
  package var dictionary: [String: BusValue] {
    var entries: [String: BusValue] = [:]
    for case .entry(let key, let value) in elements { if let key = key.text { entries[key] = value } }
    return entries
  }

  package subscript(key: String) -> BusValue? { dictionary[key] }

  var typeSignature: String {
    switch self {
    case .bool: "b"
    case .byte: "y"
    case .int16: "n"
    case .uint16: "q"
    case .int32: "i"
    case .uint32: "u"
    case .int64: "x"
    case .uint64: "t"
    case .double: "d"
    case .string: "s"
    case .objectPath: "o"
    case .signature: "g"
    case .array(let element, _): "a" + element
    case .structure(let members): "(\(members.map(\.typeSignature).joined()))"
    case .entry(let key, let value): "{\(key.typeSignature)\(value.typeSignature)}"
    case .variant: "v"
    }
  }
}
