import NearbySystem
import NearbyTransfer

@testable import NearbyService

extension Parser {
  /// An invitation's context, as a receiver or a sharer takes it.
  static let request: Parser = Parser(name: "request") {
    let (token, names) = ([UInt8](1...16), try ["a", "b"].map(FileName.init))
    let requests: [Request] = [
      .pairing, .restore, .fetch(mayAsk: false), .pieces(room: token + token + token),
      .offer(Offer(names: names, byteCount: 2), folderTag: [1], relay: token, notice: token),
      .notice(AdvanceNotice(token: token, folder: try RelativePath("c/d"), names: names)),
    ]
    return requests.map(\.encoded)
  } read: { input in
    guard case .notice(let notice) = try Request(decoding: input) else { return }
    try requireConfined(notice.names + (notice.folder?.components ?? []))
    try require(
      Request(decoding: Request.notice(notice).encoded) == .notice(notice),
      "a notice is written as it was read")
  }
}
