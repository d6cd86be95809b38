import Nearby
import NearbyService
import NearbySystem
import NearbyTransfer

/// One transfer to a Quick Share receiver, from the introduction to the farewell.
///
/// A receiver confirms nothing. One that has everything disconnects, so that is awaited, and only then does any file
/// count as saved.
struct OutgoingSession: Sendable {
  private struct Progress {
    var open: [(payload: PayloadHeader, offset: UInt64)] = []
    /// How many bytes the connection had taken after the last of the contents.
    var contentEnd: UInt64?
    /// Whether the receiver has said no, or cancelled.
    var isRefused: Bool = false
  }

  private let channel: Channel
  private let list: OutgoingList
  private let transfer: ForeignSender
  private let job: SendJob
  private let acceptance: Promise<Void> = Promise()
  private let progress: Locked<Progress> = Locked(Progress())

  private var name: String { job.transfer.peer.name }

  init(_ list: OutgoingList, of transfer: ForeignSender, for job: SendJob, over channel: Channel) {
    (self.list, self.transfer, self.job, self.channel) = (list, transfer, job, channel)
  }

  /// Returns once the receiver has ended as one that has everything does.
  ///
  /// - Parameters:
  ///   - answerTime: How long the other user has to answer. Nil is for ever.
  ///   - needsConfirmation: Whether this side's user must compare the PIN, whatever the options say.
  ///   - onAcceptance: Called before the first of the contents.
  func run(answerTime: Duration?, needsConfirmation: Bool, onAcceptance: @escaping @Sendable () -> Void)
    async throws
  {
    do {
      let deliveredBytes = try await withThrowingTaskGroup(of: UInt64.self) { group in
        defer { group.cancelAll() }
        group.addTask { try await listen() }
        group.addTask {
          do {
            try await channel.send(.introduction(list.introduction))
            // The receiver shows the PIN only with the introduction.
            try await job.call.confirm(insisting: needsConfirmation)
            guard try await withTimeout(answerTime, { try await acceptance.value }) != nil else {
              throw NearbyError(.timedOut, "\(name) did not answer the offer in time")
            }
            try await job.call.accepted(then: onAcceptance)
            try await withOwnThread(named: "nearby-quick", sendPayloads)
            // Windows discards a whole file if its sender disconnects first.
            if channel.disconnectsSafely { try await channel.disconnect() }
          } catch let fault as LinkFault {
            // What the receiver said last is still to be read.
            try await Task.sleep(for: QuickShareLimits.farewellTime)
            throw fault
          }
          try await Task.sleep(for: QuickShareLimits.storingTime)
          throw LinkFault(reason: "it has not said that everything arrived")
        }
        return try await group.next() ?? 0
      }
      guard let end = progress.withLock(\.contentEnd), deliveredBytes >= end else {
        throw LinkFault(reason: "it left before all had arrived")
      }
    } catch {
      let last = progress.withLock { $0 }
      await channel.part(with: last.isRefused ? .disconnection : .cancellation(last.open))
      throw error
    }
    // Samsung drops a file if the connection closes before it has answered.
    _ = try? await withTimeout(QuickShareLimits.safeToDisconnectTime) { try await channel.awaitLeave() }
  }

  /// Returns, when the receiver ends, how many bytes had reached it.
  private func listen() async throws -> UInt64 {
    while true {
      switch try await channel.next() {
      case .end: return channel.frames.deliveredBytes
      case .message(.response(.accept)): acceptance.succeed(())
      case .message(.response(let status)): throw refused(with: status)
      case .message(.cancel): throw refused(with: nil)
      case .message, .content: throw MalformedData.outOfTurn
      }
    }
  }

  /// A nil status is a cancellation.
  private func refused(with status: SharingFrame.Status?) -> NearbyError {
    progress.withLock { $0.isRefused = true }
    return switch status {
    case .noSpace: NearbyError(.noSpace, "\(name) has no space for it")
    case .unsupported: NearbyError(.declined, "\(name) declined: it cannot take what was offered")
    case .timedOut: NearbyError(.timedOut, "nobody at \(name) answered the offer in time")
    case nil where acceptance.result != nil:
      NearbyError(.cancelledByPeer, "\(name) cancelled the transfer, or could not save all of it")
    default: NearbyError(.declined, "\(name) declined")
    }
  }

  /// It blocks on the disk.
  private func sendPayloads() async throws {
    let last = list.introduction.texts.last?.payload ?? list.introduction.files.last
    func end(_ payload: PayloadHeader) async throws {
      let written = channel.frames.writtenBytes
      if payload == last { progress.withLock { $0.contentEnd = written } }
      try await channel.send(.chunk(.ending(payload)))
      progress.withLock { $0.open = [] }
    }
    let buffer = Buffer(capacity: QuickShareLimits.chunkBytes)
    defer { withExtendedLifetime(buffer) {} }
    for (index, file) in zip(list.indices, list.introduction.files) {
      do {
        try await send(transfer.open(index), as: file, through: buffer)
      } catch let problem as SourceProblem {
        transfer.report(index, .failed, reason: problem.description)
        throw NearbyError(
          .incomplete,
          "stopped at \(transfer.manifest.path(at: index)), as Quick Share cannot leave out a file once it is offered"
        )
      }
      try await end(file)
    }
    if let text = transfer.offer.text, let payload = list.introduction.texts.first?.payload {
      try await channel.send(Array(text.utf8), as: payload)
      try await end(payload)
    }
  }

  private func send(_ reader: ForeignReader, as file: PayloadHeader, through buffer: Buffer) async throws {
    var offset: UInt64 = 0
    while offset < file.size {
      try Task.checkCancellation()
      progress.withLock { $0.open = [(file, offset)] }
      let count = try await reader.read(into: buffer.bytes)
      guard count > 0 else { throw SourceProblem.changed }
      try await channel.send(
        .chunk(Chunk(header: file, offset: offset, body: UnsafeRawBufferPointer(buffer[0..<count]))))
      offset += UInt64(count)
    }
  }
}
