import NearbyHTTPServer
import NearbyTransfer

@testable import NearbyWeb

extension Parser {
<<<<<<< HEAD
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

  static let webOffer: Parser = Parser(name: "web-offer") {
    [Array(#"{"name":"n","items":[{"path":"a/b","size":3,"modified":1.5e12},{"path":"c"}]}"#.utf8)]
  } read: {
    try requireConfined(UploadOffer(decoding: $0).contents().offer.names)
=======
  static let webRange: Parser = Parser(name: "web-range") {
    ["bytes=0-99", "bytes=-20", "bytes=500-"].map { Array($0.utf8) }
  } read: { input in
    let value = String(decoding: input, as: UTF8.self)
    let selection = FileSelection(size: 1000, tag: "\"t\"", date: nil) { $0 == "Range" ? value : nil }
    guard case .part(let range) = selection else { return }
    try require(!range.isEmpty && range.upperBound <= 1000, "a range lies within the file")
  }

  static let webRoute: Parser = Parser(name: "web-route") {
    ["files/a%20b/caf%E9", "files/a/", "zip/a/b.zip", "previews/a.png", "all.zip"].map { Array($0.utf8) }
  } read: { input in
    func route(_ bytes: [UInt8]) -> DownloadRoute? {
      DownloadRoute(bytes.split(separator: 47, omittingEmptySubsequences: false).map(PercentCoding.decode))
    }
    guard let found = route(input) else { return }
    try require(route(Array(found.url.utf8)) == found, "a route's own address leads back to it")
  }

  static let webOffer: Parser = Parser(name: "web-offer") {
    [
      #"{"name":"Anna","items":[{"path":"a/b","size":1,"modified":1.5e12},{"path":"a/b","size":0},{"path":"c"}]}"#,
      #"{"text":"hello"}"#,
    ].map { Array($0.utf8) }
  } read: { input in
    let offer = try UploadOffer(decoding: input).contents().offer
    try require(Offer(decoding: offer.encoded) == offer, "the offer keeps the rules of any other")
>>>>>>> 8816591 (Fuzz the web page's ranges, routes and offers)
  }
}
