/// Names a protocol, in events and among the known devices.
public struct ProtocolName: RawRepresentable, Hashable, Sendable, CustomStringConvertible {
  /// Our own protocol.
  public static let nearby: ProtocolName = ProtocolName(rawValue: "nearby")

  /// A stable word in lower case.
  public let rawValue: String

  /// Makes a name from its word.
  public init(rawValue: String) { self.rawValue = rawValue }

  /// The raw value.
  public var description: String { rawValue }
}
