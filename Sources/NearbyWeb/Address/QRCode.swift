import CQREncode
import Nearby
import NearbySystem

/// A QR code, made by libqrencode, which is loaded on first use.
package struct QRCode: Sendable {
  private typealias Encode =
    @convention(c) (UnsafePointer<CChar>, _ version: Int32, QRecLevel) ->
    UnsafeMutablePointer<QRcode>?
  private typealias Free = @convention(c) (UnsafeMutablePointer<QRcode>) -> Void

  /// The light border that the standard asks for.
  private static let margin: Int = 4

  /// The modules, true for dark, with the border.
  package let rows: [[Bool]]

  /// - Throws: `systemFailure` when the library is not installed, or the text is too long.
  package init(_ text: String) throws {
    let (encode, free): (Encode, Free)
    do {
      let library = try DynamicLibrary("libqrencode.so.4")
      (encode, free) = (try library.function("QRcode_encodeString8bit"), try library.function("QRcode_free"))
    } catch {
      throw NearbyError(
        .systemFailure, "cannot load libqrencode (\(error)); install it: on Debian, libqrencode4",
        cause: error)
    }
    // A screen has no dirt to correct for, and the smallest code fits a terminal of 24 lines.
    guard let code = encode(text, 0, QR_ECLEVEL_L) else {
      throw NearbyError(.systemFailure, "the text does not fit a QR code")
    }
    defer { free(code) }
    let inside = 0..<Int(code.pointee.width)
    let whole = -Self.margin..<inside.count + Self.margin
    rows = whole.map { row in
      whole.map { column in
        inside.contains(row) && inside.contains(column)
          && code.pointee.data[row * inside.count + column] & 1 == 1
      }
    }
  }
}
