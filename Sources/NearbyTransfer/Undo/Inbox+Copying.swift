package import NearbyFiles
package import NearbyInbox
package import NearbySource
import NearbySystem

extension Inbox {
  /// Saves earlier versions from this machine, just as if a sender had sent it with these options.
  package func copy(
    _ source: Source, options: OutgoingTransfer.Options, onEvent: @escaping @Sendable (TransferEvent) -> Void
  ) async throws -> TransferSummary {
    let offer = OutgoingTransfer.offer(of: source, options: options)
    let reporter = Reporter(offer: offer, isRestore: true, onEvent: onEvent)
    var receiving = ReceivingOptions()
    receiving.startupFiles = .all
    let reception = Reception(of: offer, from: "local", options: receiving, reporter: reporter)
    try await withOwnThread(named: "nearby-copy") {
      let intake = try await IntakeTarget.inbox(self).open(reception, workers: nil)
      defer { intake.close(resumable: false) }
      reporter.start()
      var copier = Copier(manifest: source.manifest, into: intake, reporter: reporter)
      try await copier.run()
    }
    return reporter.summary
  }
}

/// Feeds an intake from a manifest, with no wire between them. It blocks.
private struct Copier {
  private let manifest: Manifest
  private let intake: any Intake
  private let reporter: Reporter
  private let buffer: Buffer = Buffer(capacity: 1 << 20)
  private var cursor: SourceCursor

  init(manifest: Manifest, into intake: any Intake, reporter: Reporter) {
    (self.manifest, self.intake, self.reporter, cursor) = (manifest, intake, reporter, SourceCursor(manifest))
  }

  mutating func run() async throws {
    var folders = [intake.top]
    for index in manifest.indices {
      try Task.checkCancellation()
      let entry = manifest.entry(at: index)
      folders.removeLast(folders.count - 1 - entry.depth)
      if entry.kind == .folder {
        folders.append(try intake.enter(entry, in: folders[entry.depth]))
      } else if let file = try intake.begin(entry, in: folders[entry.depth]) {
        if case .nothing = file.need {
          reporter.pass(file.path, size: entry.size)
        } else {
          try await fill(file, as: entry)
        }
      }
      if intake.backlog == .full { try publish() }
    }
    try publish()
    for notice in try intake.finish().notices { reporter.notice(notice) }
  }

  private func publish() throws {
    if let failure = try intake.takeBatch().publish().failure { throw failure }
  }

  private mutating func fill(_ file: any IntakeFile, as entry: Entry) async throws {
    try file.open(keeping: 0, reusing: false)
    reporter.begin(file.path, size: entry.size)
    defer { reporter.endFile() }
    do {
      let reader = try await cursor.open(entry.index)
      var offset: UInt64 = 0
      while offset < entry.size {
        try Task.checkCancellation()
        let data = reader.data(from: offset) ?? offset..<entry.size
        var count = min(data.lowerBound, entry.size) - min(data.lowerBound, offset)
        if count > 0 {
          try file.appendHole(length: count)
        } else {
          let wanted = Int(min(UInt64(buffer.capacity), min(data.upperBound, entry.size) - offset))
          count = UInt64(try await reader.read(into: buffer[0..<wanted], at: offset))
          guard count > 0 else { throw SourceProblem.changed }
          try file.append(UnsafeRawBufferPointer(buffer[0..<Int(count)]))
        }
        offset += count
        reporter.advance(count, .sent)
      }
      try await reader.checkUnchanged()
    } catch let error where error is SystemError || error is SourceProblem {
      return try file.end(.failed(reason: (error as? SystemError)?.description ?? "it changed meanwhile"))
    }
    try file.end(.whole(isProven: false))
  }
}
