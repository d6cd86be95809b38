import Nearby
import NearbySystem
import NearbyTransfer

@testable import NearbyQuickShare

extension Parser {
  private static var introduction: Introduction {
    var introduction = Introduction()
    introduction.files = [PayloadHeader(id: -1, kind: .file, size: 2, name: "a.jpg", folder: "b/c")]
    introduction.texts = [Introduction.Text(payload: PayloadHeader(id: 2, kind: .bytes, size: 2))]
    return introduction
  }

  /// A frame of the connection layer, as it is in the clear, and what becomes of a chunk in it.
  static let quickShareFrame: Parser = Parser(name: "quickshare-frame") {
    let file = introduction.files[0]
    let frames: [OfflineFrame] = [
      .request(endpointID: Array("PEER".utf8), EndpointInfo(name: "desk")),
      .response(accepts: true, knowsSafeDisconnection: true), .abandonment(file, offset: 1),
      .keepAlive(isAnswer: false, number: 3), .disconnection(isRequest: true, isAnswer: false),
    ]
    let message = SharingFrame.introduction(introduction).encoded
    let payloads = [
      (file, [1, 2]), (PayloadHeader(id: 9, kind: .bytes, size: UInt64(message.count)), message),
    ]
    return frames.map(\.encoded.bytes)
      + payloads.map { header, body in
        body.withUnsafeBytes {
          OfflineFrame.chunk(Chunk(header: header, offset: 0, isLast: true, body: $0)).encoded.bytes + body
        }
      }
  } read: { input in
    try input.readingMessage { message in
      guard case .chunk(let chunk) = try OfflineFrame(message) else { return }
      var (assembler, ledger) = (MessageAssembler(), try PayloadLedger(introduction))
      guard chunk.header.kind != .bytes || ledger.textIDs.contains(chunk.header.id) else {
        _ = try assembler.add(chunk)
        return
      }
      let place = try ledger.take(chunk)
      try require(chunk.body.count <= 2 && place?.offset ?? 0 == 0, "nothing beyond the offer is taken")
    }
  }

  static let quickShareOffer: Parser = Parser(name: "quickshare-offer") {
    let app = ProtoWriter.frame(ofType: 1) {
      $0.add(5) {
        $0.add(3, [4, 5])
        for name in ["a.apk", "b.apk"] { $0.add(5, name) }
        for size in [1, 2] { $0.add(6, size) }
      }
    }
    return [SharingFrame.introduction(introduction), .response(.accept), .cancel].map(\.encoded) + [app.bytes]
  } read: { input in
    guard case .introduction(let offered) = try input.readingMessage(SharingFrame.init) else { return }
    let offer = try PayloadLedger(offered).contents.offer
    try requireConfined(offer.names)
    let ids = (offered.files + offered.texts.map(\.payload)).map(\.id)
    try require(Set(ids).count == ids.count && offer.fileCount == offered.files.count, "each has its own ID")
  }

  /// The first byte chooses the step.
  static let quickShareHandshake: Parser = Parser(name: "quickshare-handshake") {
    let client = try Handshake.Client()
    return [
      [0] + client.opening, try [1] + Handshake.Server(answering: client.opening).reply, [2] + client.finish,
    ]
  } read: { input in
    let message = Array(input.dropFirst())
    switch input.first {
    case 0: _ = try Handshake.Server(answering: message)
    case 1:
      let keys = try Handshake.Client().keys(after: message)
      try require(keys.pin.digits.count == 4, "a PIN has four digits")
    default:
      let point = try Handshake.point(inFinish: message)
      try require(
        Handshake.encode(point).readingMessage(Handshake.decode) == point, "a key reads back as it was")
    }
  }

  /// Lines: the instance's name, then the strings of its TXT record. Or else the bare description of a device.
  static let quickShareAdvertisement: Parser = Parser(name: "quickshare-advertisement") {
    let info = EndpointInfo(name: "desk").encoded + [1, 40] + [UInt8](0..<40)
    let service = try Advertisement.service(
      endpointID: Array("PEER".utf8), info: info, at: .init(host: "10.0.0.2", frequency: 2437))
    return [info, Array(([Array(service.name.utf8)] + service.txt).joined(separator: [10]))]
  } read: { input in
    let lines = input.split(separator: 10).map(Array.init)
    let name = String(decoding: lines.first ?? [], as: UTF8.self)
    let listed = try? Advertisement(
      ForeignService(Advertisement.serviceType, name: name, txt: Array(lines.dropFirst())),
      at: [PeerAddress(host: "10.0.0.1", port: 1)].compactMap { $0 })
    let info = try listed?.info ?? EndpointInfo(input)
    let shown = try QuickShareCode(key: [1]).name(ofScanner: info) ?? info.shownName
    try require((1...63).contains(shown.utf8.count), "the device's name is fit to show")
    try require(listed?.addresses.contains { $0.host.hasPrefix("127.") } != true, "it leads to no loopback")
  }
}
