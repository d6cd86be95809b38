import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// `nearget`: lists sharers or a share, or fetches from one.
struct FetchCommand: Sendable {
  private let invocation: Invocation
  private let request: FetchRequest
  private let lastFailure: Locked<ExitStatus?> = Locked(nil)

  private var output: CommandOutput { invocation.output }
  private var console: Console { output.console }

  init(_ invocation: Invocation) throws {
    (self.invocation, request) = (invocation, try FetchRequest(invocation.setup))
  }

  func run() async throws -> ExitStatus {
    switch request.action {
    case .complete(let line, let sharer):
      return await PathCompletion(of: line, at: sharer, in: invocation).run()
    case .fetch(let paths, let sharer):
      return try await connected { try await fetch(paths, from: sharer, by: $0) }
    case .print(let path, let sharer):
      return try await connected { try await print(path, from: sharer, by: $0) }
    case .list(let path, let sharer):
      return try await listing { fetcher in
        if let matches = try await fetcher.matches(of: path ?? .top, at: sharer) {
          return try await output.list(matches)
        }
        try await output.list(try await fetcher.list(path, at: sharer))
      }
    case .listSharers(let time):
      return try await listing { fetcher in
        let devices = try await fetcher.nearby(within: time)
        output.list(devices)
        if devices.isEmpty { output.message("Nobody nearby shares. Start 'nearsend --share PATH' there.") }
      }
    }
  }

  private func listing(_ body: (Fetcher) async throws -> Void) async throws -> ExitStatus {
    try await connected { fetcher in
      try await body(fetcher)
      try output.checkNothingLost()
      return .success
    }
  }

  private func connected(_ body: (Fetcher) async throws -> ExitStatus) async throws -> ExitStatus {
    try await invocation.withFetcher(
      calling: .sharer, options: request.options, lastFailure: lastFailure, body)
  }

  private func sharer(_ given: Recipient?, by fetcher: Fetcher) async throws -> Recipient {
    if let given { return given }
    let picker = Picker(title: "Fetch from", placeholder: "Looking for devices that run nearsend --share")
    return try await console.pickRecipients(listedBy: fetcher.watchNearby, with: picker, noun: "share")[0]
  }

  private func print(_ path: RelativePath, from given: Recipient?, by fetcher: Fetcher) async throws
    -> ExitStatus
  {
    let sharer = try await sharer(given, by: fetcher)
    let paths = try await fetcher.choose([path], excluding: [], at: sharer).paths
    guard paths.count == 1 else {
      throw UsageError("--stdout takes one file, and '\(path)' matches \(paths.count)")
    }
    let summary = try await fetcher.fetch(paths[0], from: sharer) { try CommandOutput.writeData($0) }
    return summary.isComplete ? .success : ExitStatus(.incomplete)
  }

  private func fetch(_ named: [RelativePath]?, from given: Recipient?, by fetcher: Fetcher) async throws
    -> ExitStatus
  {
    let sharer = try await sharer(given, by: fetcher)
    let paths =
      if let named { try await fetcher.choose(named, excluding: request.exclusions, at: sharer) } else {
        FetchChoice(try await browse(sharer, by: fetcher), excluding: request.exclusions)
      }
    if invocation.setup.reporting.isDryRun { return try await compare(paths, at: sharer, by: fetcher) }
    var summary = try await fetcher.fetch(
      paths, from: sharer, into: request.folder, options: request.inbox, adding: [])
    if await invocation.setup.agreesToForce([summary], at: "here") {
      summary = try await fetcher.fetch(
        paths, from: sharer, into: request.folder, options: request.inbox, adding: .force)
    } else if let limit = await invocation.setup.agreedRemovals([summary], at: "here") {
      summary = try await fetcher.fetch(
        paths, from: sharer, into: request.folder, options: request.inbox, adding: [], removing: limit)
    }
    return summary.isComplete ? .success : ExitStatus(.incomplete)
  }

  private func compare(_ choice: FetchChoice, at sharer: Recipient, by fetcher: Fetcher) async throws
    -> ExitStatus
  {
    // Opening the folder makes it.
    let wasThere = try Folder.current.status(of: request.folder.raw) != nil
    defer { if !wasThere { try? Folder.current.removeFolder(request.folder.raw) } }
    let summary = try await fetcher.fetch(
      choice, from: sharer, into: request.folder, options: request.inbox, adding: [])
    return summary.count(of: .failed) == 0 ? .success : ExitStatus(.incomplete)
  }

  private func browse(_ sharer: Recipient, by fetcher: Fetcher) async throws -> [RelativePath] {
    let top = try await fetcher.list(at: sharer)
    defer { lastFailure.withLock { $0 = nil } }
    return try await console.browse(top, of: sharer, by: fetcher)
  }
}
