import NearbySystem

/// A program's own reason for declining or cancelling, as it travels.
struct Reason: Equatable, Sendable {
  private enum Field: UInt64 {
    case code = 1
    case message = 2
  }

  let code: String
  let message: String

  /// Cuts what is too long.
  init(code: String = "", message: String = "") {
    self.code = Self.cut(code, to: Limits.reasonCodeSize)
    self.message = Self.cut(message, to: Limits.reasonSize)
  }

  init(_ error: NearbyError) { self.init(code: error.code.rawValue, message: error.message) }

  init(from body: ByteReader) throws {
    var (code, message) = ("", "")
    try body.fields { (field: Field, value) in
      switch field {
      case .code: code = try value.text(upTo: Limits.reasonCodeSize)
      case .message: message = try value.text(upTo: Limits.reasonSize)
      }
    }
    self.init(code: code, message: message)
  }

  func write(to body: inout ByteWriter) {
    body.optionalField(Field.code, code.utf8)
    body.optionalField(Field.message, message.utf8)
  }

  /// An error that adds this reason to `summary`, and has it as its cause.
  func explaining(_ kind: NearbyError.Code, _ summary: String) -> NearbyError {
    NearbyError(
      kind, message.isEmpty ? summary : "\(summary): \(message)",
      cause: code.isEmpty ? nil : NearbyError(NearbyError.Code(rawValue: code), message))
  }

  private static func cut(_ text: String, to size: Int) -> String {
    let bytes = text.utf8
    guard bytes.count > size else { return text }
    var end = bytes.index(bytes.startIndex, offsetBy: size)
    while UTF8.isContinuation(bytes[end]) { bytes.formIndex(before: &end) }
    return String(decoding: bytes[..<end], as: UTF8.self)
  }
}
