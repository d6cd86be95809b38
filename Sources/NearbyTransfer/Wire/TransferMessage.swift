import NearbySystem

/// A message of either direction. nearby-transfer(7) specifies them.
protocol TransferMessage {
  /// Reads a payload. Nil for a type from a later version, which is skipped.
  init?(type: UInt8, payload: inout ByteReader) throws

  /// Writes the payload and returns the type.
  func write(to writer: inout ByteWriter) -> UInt8
}
