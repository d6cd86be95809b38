import NearbySystem
import NearbyTransfer

@testable import NearbyHTTPServer
@testable import NearbyWeb

extension Parser {
  /// The text serves both as a path and as a `Range` header.
  static let webRequest: Parser = Parser(name: "web-request") {
    ["files/a%20b/c", "zip/a.zip", "bytes=5-20", "bytes=-7"].map { Array($0.utf8) }
  } read: { input in
    let segments = input.split(separator: UInt8(ascii: "/"), omittingEmptySubsequences: false)
    if case .file(let path) = DownloadRoute(segments.map(PercentCoding.decode)) {
      try requireConfined(path.components)
    }
    let range = String(decoding: input, as: UTF8.self)
    if case .part(let part) = FileSelection(
      size: 100, tag: "t", date: nil, header: { $0 == "Range" ? range : nil })
    {
      try require(!part.isEmpty && part.upperBound <= 100, "a range lies inside its file")
    }
  }

  static let webToken: Parser = Parser(name: "web-token") {
    [AccessToken.file.contents(holding: "0123456789ABCDEFGHJKMNPQRS\r\n")]
  } read: { input in
    let token = try AccessToken(stored: AccessToken.file.text(in: input))
    try require(PercentCoding.encode(Array(token.text.utf8)) == token.text, "a token fits in an address")
  }

  static let webOffer: Parser = Parser(name: "web-offer") {
    [
      Array(
        #"{"name":"n","browser":"b","items":[{"path":"a/b","size":3,"modified":1.5e12},{"path":"c"}]}"#.utf8)
    ]
  } read: {
    try requireConfined(UploadOffer(decoding: $0).contents().offer.names)
  }
}
