public import Nearby
import NearbySystem

/// A peer's offer, waiting for an answer. Nothing touches the disk before it is accepted.
public struct TransferRequest: Sendable {
  /// What the peer proposes.
  public let offer: Offer

  let stream: ByteStream
  /// The size of the offer's message.
  let wireBytes: Int
  /// False when the session was joined by invitations that carried offers, and this is none of them.
  fileprivate var agreesWithInvitations: Bool = true

  /// Who proposes it.
  public var peer: Peer { stream.peer }

  /// Saves the transfer in `inbox`, in one run of an ``IncomingTransfer``.
  ///
  /// A yes to an invitation covers the offer that it carried. Once the session has accepted such an
  /// invitation, this takes only what invitations have offered, each from its own sender.
  ///
  /// - Parameters:
  ///   - inbox: Where to save.
  ///   - intents: What the sender may ask for besides saving. Any other intent is declined.
  ///   - options: The folder and the size limit.
  ///   - onEvent: Follows the transfer.
  /// - Returns: What arrived.
  /// - Throws: As ``IncomingTransfer/run(_:)`` does.
  @discardableResult
  public func save(
    into inbox: Inbox, allowing intents: Set<Offer.Intent> = [],
    options: IncomingTransfer.Options = IncomingTransfer.Options(),
    onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in }
  ) async throws -> TransferSummary {
    try checkInvitations()
    return try await IncomingTransfer(
      accepting: offer, from: peer, into: inbox, allowing: intents, options: options, onEvent: onEvent
    ).run(self)
  }

  /// Receives an offer of one file into memory. Like ``save(into:allowing:options:onEvent:)``, it holds the sender
  /// to its invitation.
  ///
  /// - Throws: `NearbyError`, with the code `tooLarge` past `limit` bytes.
  public func acceptBytes(
    limit: UInt64, onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in }
  ) async throws -> [UInt8] {
    try checkInvitations()
    let bytes = Locked<[UInt8]>([])
    var options = IncomingTransfer.Options()
    options.sizeLimit = limit
    let transfer = IncomingTransfer(
      accepting: offer, from: peer, writingTo: { piece in bytes.withLock { $0 += piece } }, options: options,
      onEvent: onEvent)
    try await transfer.run(self)
    return bytes.withLock { $0 }
  }

  /// Says no. The sender's run throws `declined`, with `reason` in its message.
  public func decline(reason: String = "the offer is not wanted") {
    cancel(reason: NearbyError(.declined, reason))
  }

  /// Ends the request, running or not, and gives the sender `reason` as its error's cause.
  package func cancel(reason: NearbyError) { stream.cancel(reason: reason) }

  private func checkInvitations() throws {
    guard !agreesWithInvitations else { return }
    let error = NearbyError(endingTransferWith: peer, Violation.anotherOffer)
    stream.cancel(reason: error)
    throw error
  }

  /// Reads the offer with which a stream opens, and not a byte more. A stream with none is cancelled, and
  /// one whose offer is slow to come returns to `session` when all of that is there.
  fileprivate static func read(from stream: ByteStream, in session: Session) async -> TransferRequest? {
    do {
      guard
        let message = try await withTimeout(TransferLimits.offerTurn, { try await stream.readOfferMessage() })
      else {
        session.requeue(stream, on: OutgoingTransfer.channel) {
          do {
            _ = try await stream.readOfferMessage()
            return true
          } catch {
            stream.cancel(reason: NearbyError(endingTransferWith: stream.peer, error))
            return false
          }
        }
        return nil
      }
      stream.readAhead.withLock { $0 = [] }
      let offer = try Offer(decoding: Array(message.dropFirst(MessageHeader.size)))
      return TransferRequest(offer: offer, stream: stream, wireBytes: message.count)
    } catch {
      stream.cancel(reason: NearbyError(endingTransferWith: stream.peer, error))
      return nil
    }
  }
}

/// The transfers that members of a session offer, in the order in which their offers are complete.
public struct TransferRequests: AsyncSequence, Sendable {
  fileprivate let session: Session
  /// Nil for every member.
  fileprivate let sender: Peer?

  /// The iterator of ``TransferRequests``.
  public struct AsyncIterator: AsyncIteratorProtocol {
    fileprivate let session: Session
    fileprivate var streams: any AsyncIteratorProtocol<ByteStream, Never>

    /// Waits for the next well-formed offer.
    public mutating func next() async -> TransferRequest? {
      while let stream = await streams.next(isolation: nil) {
        guard var request = await TransferRequest.read(from: stream, in: session) else { continue }
        request.agreesWithInvitations = session.invitationsCover(request.offer, from: request.peer)
        return request
      }
      return nil
    }
  }

  /// Begins iterating. Each request goes to one iterator.
  public func makeAsyncIterator() -> AsyncIterator {
    let channel = OutgoingTransfer.channel
    let streams =
      sender.map { session.incomingStreams(from: $0, channel: channel) }
      ?? session.incomingStreams(channel: channel)
    return AsyncIterator(session: session, streams: streams.makeAsyncIterator())
  }
}

extension Session {
  /// The transfers that members offer. They do not show among the session's other streams.
  ///
  /// The sequence ends with the session, and not when members leave, since others may join.
  public var transferRequests: TransferRequests { TransferRequests(session: self, sender: nil) }

  /// The transfers that one member offers. The sequence ends when that member has left or its link is lost.
  public func transferRequests(from peer: Peer) -> TransferRequests {
    TransferRequests(session: self, sender: peer)
  }
}

extension ByteStream {
  /// The first message, header included. After a cancellation, another call carries on.
  fileprivate func readOfferMessage() async throws -> [UInt8] {
    let start = try await readAhead(to: MessageHeader.size).prefix(MessageHeader.size)
    let header = try ByteReader.reading(Array(start), MessageHeader.init)
    guard header.type == SenderMessage.Kind.offer.rawValue else {
      throw Violation("it sent data before an offer")
    }
    return try await readAhead(to: MessageHeader.size + header.length)
  }

  private func readAhead(to count: Int) async throws -> [UInt8] {
    while case let missing = count - readAhead.withLock({ $0.count }), missing > 0 {
      guard
        let piece = try await withTimeout(TransferLimits.offerPause, { try await self.read(upTo: missing) })
      else {
        throw NearbyError(.timedOut, "\(peer.name) opened a transfer, but its offer did not come")
      }
      guard let piece else { throw Violation("its offer ends early") }
      readAhead.withLock { $0 += piece }
    }
    return readAhead.withLock { $0 }
  }
}
