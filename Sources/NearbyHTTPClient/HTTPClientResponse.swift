package import NearbySystem

/// The status and headers of a response.
package struct HTTPClientResponse: Sendable {
  package let status: Int
  /// By lower-case name. Of a repeated header, the last.
  package var headers: [String: String] = [:]
  /// The SHA-256 of the certificate that the server proved to be its own. Nil over plain HTTP, and when
  /// the client trusts authorities.
  package var certificateDigest: [UInt8]?

  /// The length of the body, if it is stated.
  package var length: UInt64? {
    headers["transfer-encoding"] == nil ? headers["content-length"].flatMap { UInt64($0) } : nil
  }

  /// The value of a header that holds a date, such as `last-modified`.
  package func date(_ name: String) -> Timestamp? {
    guard let text = headers[name], let curl = try? CurlLibrary.shared.get() else { return nil }
    let seconds = curl.getdate(text, nil)
    return seconds == -1 ? nil : Timestamp(seconds: Int64(seconds))
  }
}
