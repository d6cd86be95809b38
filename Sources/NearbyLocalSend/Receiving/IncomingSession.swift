import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// One offer from a LocalSend sender, whose request is held until it has its answer.
///
/// Call `receive` or `decline`. An offer that is left alone is declined.
final class IncomingSession: Sendable {
  /// The sender's own claim.
  var senderName: String { offer.sender.name }
  /// The only host from which uploads and a cancellation are taken.
  let address: SocketAddress
  var contents: ForeignOffer { offer.contents }

  let id: String = [UInt8].random(count: 16).hex

  private let offer: CheckedOffer
  private let endpoint: LocalSendEndpoint
  private let answer: Promise<HTTPResponse> = Promise()
  private let withdrawal: Promise<Void> = Promise()
  private let accepted: Locked<AcceptedOffer?> = Locked(nil)

  init(_ offer: CheckedOffer, from address: SocketAddress, at endpoint: LocalSendEndpoint) {
    self.offer = offer
    self.address = address
    self.endpoint = endpoint
  }

  /// Waits until the sender gives up, and returns that as an error.
  @Sendable func withdrawn() async throws -> NearbyError {
    try await withdrawal.value
    return NearbyError(.withdrawn, "\(senderName) withdrew its offer")
  }

  /// Says no, unless the offer has its answer.
  func decline(reason: String) { answer.succeed(HTTPResponse(403, error: reason)) }

  /// Takes the offer's files into `receiver`, or hands its message to `show`.
  ///
  /// - Throws: What `ForeignReceiver.run` and `show` throw, or `cancelledByPeer`.
  func receive(into receiver: ForeignReceiver, show: (String) throws -> Void) async throws
    -> TransferSummary
  {
    let uploads = AcceptedOffer(files: offer.files, receiver: receiver)
    accepted.withLock { $0 = uploads }
    do {
      let summary = try await run(receiver)
      if let text = contents.offer.text { try show(text) }
      answer.succeed(HTTPResponse(204))
      await uploads.close()
      return summary
    } catch {
      await uploads.close()
      if !answer.succeed(HTTPResponse(failure: error)), withdrawal.result == nil { await tellSenderToStop() }
      throw error
    }
  }

  private func run(_ receiver: ForeignReceiver) async throws -> TransferSummary {
    try await withThrowingTaskGroup(of: Void.self) { group in
      defer { group.cancelAll() }
      group.addTask { [self] in
        try await receiver.started()
        guard !offer.files.isEmpty else { return }
        answer.succeed(
          HTTPResponse(json: PrepareUploadResponse(sessionId: id, files: offer.files.mapValues(\.token))))
      }
      group.addTask { [self] in
        try await withdrawal.value
        receiver.stop(NearbyError(.cancelledByPeer, "\(senderName) cancelled the transfer"))
      }
      return try await receiver.run(patience: LocalSendLimits.patience)
    }
  }

  private func tellSenderToStop() async {
    guard let device = LocalSendDevice(offer.sender, from: address) else { return }
    await (try? endpoint.client(to: device, at: device.addresses[0]))?.cancel(session: id)
  }

  // MARK: The server's side

  var isAnswered: Bool { answer.result != nil }

  /// Whether it still takes up one of the receiver's slots.
  var isOpen: Bool { !isAnswered || accepted.withLock { $0 }?.isOpen == true }

  /// Waits for the answer. Cancelling the task, as a sender does by hanging up, withdraws the offer.
  func response() async -> HTTPResponse {
    if let response = try? await answer.value { return response }
    withdraw()
    return HTTPResponse(403, error: "the offer has ended")
  }

  func withdraw() { withdrawal.succeed(()) }

  func upload(_ request: HTTPRequest, file: String, token: String) async -> HTTPResponse {
    await accepted.withLock { $0 }?.upload(request, file: file, token: token) ?? .noSuchUpload
  }
}

extension HTTPResponse {
  static let noSuchUpload: HTTPResponse = HTTPResponse(403, error: "no such upload is expected")

  /// The apps show the message of any status that the protocol does not name. Paths on this machine are
  /// not for senders.
  init(failure error: any Error) {
    let error = error as? NearbyError ?? NearbyError(.cancelled, "the receiver has stopped")
    switch error.code {
    case .cancelled, .cancelledByPeer, .declined: self.init(403, error: error.message)
    case .protocolViolation: self.init(400, error: error.message)
    case .tooLarge, .limitExceeded: self.init(413, error: error.message)
    case .noSpace: self.init(507, error: "there is no space for it on the receiver's disk")
    case .unwritableDestination: self.init(500, error: "the receiver cannot write to its folder")
    default: self.init(500, error: error.message)
    }
  }
}
