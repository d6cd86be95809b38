import Nearby
import NearbySystem

/// One run of a transfer of at most one file, whose bytes go to a sink and not to the disk.
struct SinkRun {
  let offer: Offer
  let channel: ReplyChannel
  let reporter: Reporter

  func receive(audit: Audit, into sink: IncomingTransfer.Sink) async throws {
    let refusal = NearbyError(.declined, "the receiver takes a single file or stream")
    guard offer.fileCount <= 1, offer.folderCount == 0, !offer.intent.onlyCompares || offer.fileCount == 0
    else {
      throw refusal
    }
    try await channel.send(ReceiverMessage.accept(.init(codecs: Codec.allCases)).encoded)
    var audit = audit
    var reader = MessageReader<SenderMessage>()
    var digester: Digester?
    var path = RelativePath.top
    var size: UInt64 = 0
    while true {
      let message = try await reader.next(from: channel.stream, reporter: reporter)
      try audit.admit(message)
      switch message {
      case .start(let start):
        digester = Digester(secret: start.secret)
        reporter.start()
      case .entry(let entry):
        path = RelativePath.top.appending(entry.name)
        if case .unavailable(let reason) = entry.kind { throw Self.cutShort(path, reason) }
        guard case .file(let size) = entry.kind else { throw refusal }
        reporter.begin(path, size: size)
      case .file:
        break
      case .data(let digest, let bytes):
        try digester?.verify(bytes, against: digest, of: path)
        try await sink(bytes)
        size += UInt64(bytes.count)
        reporter.advance(UInt64(bytes.count), .sent)
      case .hole(let length):
        try await writeZeros(length, to: sink)
        size += length
      case .end(let problem):
        if let problem { throw Self.cutShort(path, problem) }
        reporter.endFile()
        reporter.report(FileResult(path: path, status: .saved), at: 0, size: size)
        try await channel.send(ReceiverMessage.result(Receipt(index: 0, status: .saved)).encoded)
      case .finish:
        return reporter.endContents()
      case .offer, .list, .chunks, .reuse, .keep, .release, .revision:
        throw Violation("its '\(message.kind)' message was not asked for")
      }
    }
  }

  private func writeZeros(_ length: UInt64, to sink: IncomingTransfer.Sink) async throws {
    let zeros = Buffer(capacity: Int(min(length, UInt64(FileLimits.blockBytes))))
    defer { withExtendedLifetime(zeros) {} }
    zeros.bytes.initializeMemory(as: UInt8.self, repeating: 0)
    var left = length
    while left > 0 {
      try Task.checkCancellation()
      let count = min(left, UInt64(zeros.capacity))
      try await sink(UnsafeRawBufferPointer(zeros[0..<Int(count)]))
      reporter.advance(count, .hole)
      left -= count
    }
  }

  private static func cutShort(_ path: RelativePath, _ reason: String) -> NearbyError {
    NearbyError(.unreadableSource, "'\(path)' was cut short: \(reason)")
  }
}
