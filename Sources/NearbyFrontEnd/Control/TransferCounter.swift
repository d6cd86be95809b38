import NearbySystem

/// Numbers transfers, watches and shares, from one file that all of a user's programs use.
///
/// The file is one line: `nearby-transfer-number 1 LAST`.
struct TransferCounter: Sendable {
  private static let name: BytePath = "transfer-number"
  private static let heading: String = "nearby-transfer-number 1 "

  private let settings: SettingsFolder

  init(in settings: SettingsFolder) { self.settings = settings }

  /// The next number; or a large one drawn by lot, where the file is of no use or keeps the transfer waiting.
  @Sendable func next() async -> Int {
    let counted = Promise<Int>()
    // Not a child task, which would be waited for however long the disk takes.
    let counting = Task {
      counted.complete(
        with: await Result(awaiting: {
          try await withOwnThread(named: "transfer-number") { try await advance() }
        }))
    }
    defer { counting.cancel() }
    let number = try? await withTimeout(FrontEndLimits.numberWait) { try await counted.value }
    return number ?? Int.random(in: FrontEndLimits.drawnNumbers)
  }

  /// A background watch keeps its number, also when the count is lost.
  private var lastKept: Int {
    BackgroundWatches(in: settings).units.keys.filter { !FrontEndLimits.drawnNumbers.contains($0) }.max() ?? 0
  }

  private func advance() async throws -> Int {
    let folder = try Folder.making(settings.stateFolder, permissions: 0o700, flushes: false)
    let file =
      try ignoring(.exists) { try folder.createFile(Self.name, permissions: 0o600) }
      ?? folder.openFileForUpdate(Self.name)
    while try !file.tryLock() { try await Task.sleep(for: .milliseconds(1)) }
    defer { file.unlock() }
    let line = String(decoding: try file.contents(limit: 64), as: UTF8.self).trimmed
    let last =
      line.isEmpty ? lastKept : line.hasPrefix(Self.heading) ? Int(line.dropFirst(Self.heading.count)) : nil
    guard let last, (0..<FrontEndLimits.drawnNumbers.lowerBound - 1).contains(last) else {
      throw SystemError("pread", .illegalBytes)
    }
    try Array("\(Self.heading)\(last + 1)\n".utf8).withUnsafeBytes { try file.write($0, at: 0) }
    return last + 1
  }
}
