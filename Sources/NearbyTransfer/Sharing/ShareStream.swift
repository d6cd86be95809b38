package import Nearby
import NearbySystem

/// The stream on which a fetcher makes its one request, and hears a listing or a refusal.
package struct ShareStream: Sendable {
  package static let channel: String = "nearby.share"

  private static let confirmation: [UInt8] = [1]

  private let stream: ByteStream

  // MARK: The fetcher's end

  package init(asking request: ShareRequest, of peer: Peer, in session: Session) async throws {
    stream = try await session.openStream(named: request.terms.id, to: peer, channel: Self.channel)
    try await stream.write(request.encoded)
    stream.finish()
  }

  /// The entries at `path`, in no order.
  package func listing(of path: RelativePath) async throws -> [SharedEntry] {
    try await hearing {
      var reader = MessageReader<SenderMessage>()
      var entries: [SharedEntry] = []
      for _ in 0...FileLimits.listedEntries {
        switch try await reader.next(from: stream, reporter: nil) {
        case .entry(let entry): if let entry = try SharedEntry(entry, in: path) { entries.append(entry) }
        case .finish: return entries
        case let message: throw Violation(outOfPlace: message)
        }
      }
      throw Violation("it listed too many entries")
    }
  }

  /// What a receiver's trash holds of `path`.
  package func versions(of path: RelativePath) async throws -> [EarlierVersion] {
    try await hearing {
      var reader = MessageReader<SenderMessage>()
      var (versions, room): ([EarlierVersion], Int) = ([], TransferLimits.versionListBytes)
      while room > 0 {
        switch try await reader.next(from: stream, reporter: nil) {
        case .version(let version) where version.path.components.starts(with: path.raw.components):
          versions.append(version)
          room -= version.path.bytes.count + MemoryLayout<EarlierVersion>.stride
        case .finish: return versions
        case let message: throw Violation(outOfPlace: message)
        }
      }
      throw NearbyError(.limitExceeded, "there are too many versions to list; name a folder")
    }
  }

  /// Returns when the sharer has found what is to be fetched. Its transfer follows.
  package func waitForTransfer(answering request: ShareRequest) async throws {
    let isConfirmed = try await hearing {
      let first = try await stream.read(upTo: 1)
      let rest = first == Self.confirmation ? try await stream.read(upTo: 1) : first
      guard rest == nil else {
        throw Violation("it answered a fetch with a listing")
      }
      return first != nil
    }
    guard isConfirmed || !request.needsConfirming else {
      throw NearbyError(
        .unsupported, "\(stream.peer.name) would ignore exclusions and a limit; upgrade Nearby there")
    }
  }

  private func hearing<Value>(_ body: () async throws -> Value) async throws -> Value {
    do {
      return try await body()
    } catch {
      if let reason = (error as? NearbyError)?.cause as? NearbyError,
        [.notShared, .notInTrash].contains(reason.code)
      {
        throw NearbyError(reason.code, "\(stream.peer.name): \(reason.message)")
      }
      try Task.checkCancellation()
      throw NearbyError(endingTransferWith: stream.peer, error)
    }
  }

  // MARK: The sharer's end

  /// Nil when the fetcher has left without a request.
  package init?(from peer: Peer, in session: Session) async {
    guard
      let stream = await session.incomingStreams(from: peer, channel: Self.channel).first(where: { _ in true }
      )
    else { return nil }
    self.stream = stream
  }

  package func request() async throws -> ShareRequest {
    var bytes: [UInt8] = []
    while let more = try await stream.read() {
      bytes += more
      guard bytes.count <= TransferLimits.requestBytes else { throw MalformedData("the request is too long") }
    }
    return try ShareRequest(decoding: bytes)
  }

  package func sendListing(of path: RelativePath, in tree: SharedTree) async throws {
    try await withOwnThread(named: "nearby-list") {
      var block = MessageBlock()
      try await tree.list(path) { entry in
        block.append(SenderMessage.entry(entry))
        guard block.isFull else { return }
        try await stream.write(block.bytes)
        block.removeAll()
      }
      block.append(SenderMessage.finish)
      try await stream.write(block.bytes)
    }
    stream.finish()
  }

  package func send(_ versions: [EarlierVersion]) async throws {
    var block = MessageBlock()
    for version in versions {
      block.append(SenderMessage.version(version))
      guard block.isFull else { continue }
      try await stream.write(block.bytes)
      block.removeAll()
    }
    block.append(SenderMessage.finish)
    try await stream.write(block.bytes)
    stream.finish()
  }

  package func announceTransfer(answering request: ShareRequest) async throws {
    if request.needsConfirming { try await stream.write(Self.confirmation) }
    stream.finish()
  }

  /// Tells the fetcher why not, in words that hold no path of this machine.
  package func refuse(because error: any Error) {
    var reason = NearbyError(endingTransferWith: stream.peer, error)
    if (error as? NearbyError)?.cause is WordsForPeer {
      reason = reason.asToldToPeer
    } else if ![.notShared, .notInTrash, .limitExceeded, .protocolViolation, .cancelled].contains(reason.code)
    {
      reason = NearbyError(.unreadableSource, (error as? SystemError)?.description ?? "it cannot read that")
    }
    stream.cancel(reason: reason)
  }
}
