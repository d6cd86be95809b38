import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

@testable import NearbyLocalSend

extension Parser {
  static let localSendOffer: Parser = Parser(name: "localsend-offer") {
    let file = PrepareUploadRequest.File(
      id: "1", fileName: "a/b.txt", size: 2, fileType: "text/plain", sha256: [UInt8](0..<32).hex,
      preview: "hi",
      metadata: PrepareUploadRequest.File.Metadata(modified: "2001-09-09T03:46:40.25+02:00"))
    let info = DeviceInfo(alias: "phone", version: "2.2", fingerprint: "AB", port: 53317, protocol: "https")
    return [["1": file], ["1": file, "2": file]].map { PrepareUploadRequest(info: info, files: $0).json }
  } read: { input in
    let offer = try CheckedOffer(json: input)
    let usable = try PrepareUploadRequest(json: input).files.filter {
      (try? RelativePath($1.fileName)) != nil
    }
    try require(
      offer.contents.offer.text != nil || Set(offer.files.keys) == Set(usable.keys),
      "the files with usable names have tokens")
    try requireConfined(offer.contents.offer.names)
    try require((1...63).contains(offer.sender.name.utf8.count), "the sender's name is fit to show")
  }

  /// Our part of the stored certificate. OpenSSL reads the PEM that it yields.
  static let localSendCertificate: Parser = Parser(name: "localsend-certificate") {
    [Array("nearby-localsend 1\r\n\n-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n".utf8)]
  } read: { input in
    let text = try SelfSignedCertificate.Profile.localSend.file.text(in: input)
    try require(!text.utf8.contains(UInt8(ascii: "\r")), "no line end of another system reaches OpenSSL")
  }

  static let time: Parser = Parser(name: "time") {
    ["2001-09-09T03:46:40.25+02:00", "1969-12-31 23:59:60Z"].map { Array($0.utf8) }
  } read: { input in
    guard let time = Timestamp(rfc3339: String(decoding: input, as: UTF8.self)), let text = time.rfc3339
    else {
      throw MalformedData("it is no time")
    }
    try require(Timestamp(rfc3339: text) == time, "the time reads back as it was")
  }
}
