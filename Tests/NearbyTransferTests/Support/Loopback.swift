import Nearby
import NearbySystem
import NearbyTransfer
import Testing

/// Two sessions joined over loopback by the real stack.
struct Pair: Sendable {
  static let senderIdentity = try! Identity()

  let sending: Session
  let receiving: Session
  let sender: Peer
  let receiver: Peer
  let invitation: Invitation

  static func with<Value: Sendable>(
    senderIdentity: Identity = senderIdentity, context: [UInt8] = [],
    _ body: @escaping @Sendable (Pair) async throws -> Value
  ) async throws -> Value {
    let from = try LocalPeer(name: "alice", identity: senderIdentity)
    let to = try LocalPeer(name: "bob", identity: Identity())
    let options = SessionOptions(maximumPeers: 2)
    let hidden = AdvertiserOptions(isVisible: false)
    return try await withAdvertiser(to, serviceType: ServiceType("test"), options: hidden) { advertiser in
      try await withSession(to, options: options) { receiving in
        try await withSession(from, options: options) { sending in
          let address = try #require(PeerAddress(host: "127.0.0.1", port: advertiser.port))
          async let receiver = sending.invite(Destination(addresses: [address]), context: context)
          let invitation = try #require(await advertiser.invitations.first { _ in true })
          try await invitation.accept(into: receiving)
          return try await body(
            Pair(
              sending: sending, receiving: receiving, sender: from.peer, receiver: receiver,
              invitation: invitation))
        }
      }
    }
  }

  func nextRequest() async throws -> TransferRequest {
    try #require(await receiving.transferRequests.first { _ in true })
  }
}

/// The events and the end of one side of a transfer.
final class Side: Sendable {
  private let log = Locked<[TransferEvent]>([])
  private let end = Promise<TransferSummary>()

  @Sendable func record(_ event: TransferEvent) { log.withLock { $0.append(event) } }

  func run(_ body: () async throws -> TransferSummary) async {
    do { end.succeed(try await body()) } catch { end.fail(error) }
  }

  var summary: TransferSummary { get throws { try #require(end.result).get() } }

  var error: NearbyError? { if case .failure(let error) = end.result { error as? NearbyError } else { nil } }

  var files: [FileResult] {
    log.withLock { $0 }.compactMap { if case .file(let file) = $0 { file } else { nil } }
  }

  var notices: [String] {
    log.withLock { $0 }.compactMap { if case .notice(let text) = $0 { text } else { nil } }
  }

  var progress: [TransferProgress] {
    log.withLock { $0 }.compactMap { if case .progress(let progress) = $0 { progress } else { nil } }
  }

  /// `path: status`, with ` as NAME` where it is held under another path.
  var results: [String] {
    files.map {
      "\($0.path): \($0.status)" + ([nil, $0.path].contains($0.savedAs) ? "" : " as \($0.savedAs!)")
    }.sorted()
  }
}

struct Run {
  let sender = Side()
  let receiver = Side()

  /// The results, which both ends have to agree on.
  func results(sourceLocation: SourceLocation = #_sourceLocation) throws -> [String] {
    let (sent, received) = (try sender.summary, try receiver.summary)
    #expect(sender.results == receiver.results, sourceLocation: sourceLocation)
    #expect(sent.byteCount == received.byteCount, sourceLocation: sourceLocation)
    #expect(sent.reusedByteCount == received.reusedByteCount, sourceLocation: sourceLocation)
    for side in [sender, receiver] {
      #expect(
        side.progress.allSatisfy { (0...1).contains($0.fractionDone ?? 0) }, sourceLocation: sourceLocation)
      #expect(side.progress.last?.fractionDone ?? 1 == 1, sourceLocation: sourceLocation)
    }
    return sender.results
  }
}

extension Scratch {
  func inbox(_ policy: Inbox.ConflictPolicy = .rename, flushes: Bool = true) async throws -> Inbox {
    var options = Inbox.Options()
    (options.conflictPolicy, options.flushes) = (policy, flushes)
    return try await Inbox(path("to"), options: options)
  }

  func source(_ paths: String..., options: Source.Options = .init()) async throws -> Source {
    try await Source(paths: paths.map { path("from/\($0)") }, options: options)
  }

  /// Sends paths below `from` into `to`.
  @discardableResult
  func send(
    _ paths: String..., policy: Inbox.ConflictPolicy = .rename, intent: Offer.Intent = .save,
    faults: Faults? = nil
  ) async throws -> Run {
    var options = OutgoingTransfer.Options()
    options.intent = intent
    let source = try await Source(paths: paths.map { path("from/\($0)") })
    return try await transfer(source, into: inbox(policy), options: options, faults: faults).run
  }
}

/// Runs both ends of a transfer. `faults` reach the receiver's file-system calls alone.
func transfer(
  _ source: Source, into inbox: Inbox, options: OutgoingTransfer.Options = .init(),
  receiving: IncomingTransfer.Options = .init(), from identity: Identity = Pair.senderIdentity,
  faults: Faults? = nil
) async throws -> (run: Run, outgoing: OutgoingTransfer) {
  let run = Run()
  let outgoing = OutgoingTransfer(source, options: options, onEvent: run.sender.record)
  try await Pair.with(senderIdentity: identity) { pair in
    async let sent: Void = run.sender.run { try await outgoing.run(on: pair.sending, to: pair.receiver) }
    await run.receiver.run {
      try await FileFaults.$inject.withValue(faults) {
        try await pair.nextRequest().save(
          into: inbox, allowing: [options.intent], options: receiving, onEvent: run.receiver.record)
      }
    }
    await sent
  }
  return (run, outgoing)
}
