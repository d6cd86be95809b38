package import Nearby
import NearbyService
package import NearbySystem

/// One of this user's receivers or senders, as a client of its control socket sees it.
package struct RunningProgram: Sendable {
  package typealias Report = (program: RunningProgram, status: ProgramStatus)

  private let folder: ControlFolder
  let socketName: BytePath
  package let isReceiver: Bool

  /// One for each socket, though some may have ended.
  package static func all(in settings: SettingsFolder) -> [RunningProgram] {
    ControlFolder.Owner.allCases.flatMap { all($0, in: settings) }
  }

  static func all(_ owner: ControlFolder.Owner, in settings: SettingsFolder) -> [RunningProgram] {
    let folders = ControlFolder.places(in: settings).compactMap { try? ControlFolder(opening: $0) }
    var seen: Set<BytePath> = []
    return folders.flatMap { folder in
      ((try? folder.socketNames(of: owner)) ?? []).filter { seen.insert($0).inserted }.map {
        RunningProgram(folder: folder, socketName: $0, isReceiver: owner == .receiver)
      }
    }
  }

  /// The first answer to `request`, or nil when the program has ended.
  package func send(_ request: ControlRequest) async throws -> ProgramStatus? {
    var replies = try await replies(to: request)
    return try await replies?.next().map { try ControlReply(line: $0).status }
  }

  /// Passes on each answer to `request`, until the program ends.
  func follow(_ request: ControlRequest, _ body: (ProgramStatus) -> Void) async throws {
    var replies = try await replies(to: request)
    while let line = try await replies?.next() { body(try ControlReply(line: line).status) }
  }

  private func replies(to request: ControlRequest) async throws -> ControlLines? {
    guard let socket = try folder.connect(to: socketName) else { return nil }
    try await socket.send(request.line)
    return ControlLines(from: socket, ofAtMost: .max)
  }
}

extension [RunningProgram] {
  /// Puts `request` to all at once. Those that fail, or are stopped, are left out, and `onFailure` hears why.
  package func reports(
    for request: ControlRequest = ControlRequest(.status), onFailure: (String) -> Void = { _ in }
  ) async -> [RunningProgram.Report] {
    await withTaskGroup(of: Result<RunningProgram.Report?, any Error>.self) { group in
      for receiver in self {
        group.addTask {
          await Result(awaiting: {
            guard
              let reply = try await withTimeout(
                FrontEndLimits.controlWait, { try await receiver.send(request) })
            else { throw NearbyError(.timedOut, "it may be suspended") }
            return reply.map { (receiver, $0) }
          })
        }
      }
      var reports: [RunningProgram.Report] = []
      for await result in group {
        switch result {
        case .success(let report): if let report { reports.append(report) }
        case .failure(let error):
          if !Task.isCancelled { onFailure("a receiver or a sender does not answer: \(error)") }
        }
      }
      return reports.sorted(by: precedes)
    }
  }

  /// Keeps `latest` up to date with what all of them report, and returns when the last has ended.
  package func follow(_ request: ControlRequest, into latest: LatestReports) async {
    await withDiscardingTaskGroup { group in
      for receiver in self {
        group.addTask {
          try? await receiver.follow(request) { latest.set($0, of: receiver) }
          if !Task.isCancelled { latest.set(nil, of: receiver) }
        }
      }
    }
  }
}

private func precedes(_ left: RunningProgram.Report, _ right: RunningProgram.Report) -> Bool {
  func rank(_ status: ProgramStatus) -> (Int, String, UInt16) {
    (status.isReceiver ? 0 : status.items.first?.number ?? .max, status.name, status.port ?? 0)
  }
  return rank(left.status) < rank(right.status)
}

/// The last word of each program that is followed.
package final class LatestReports: Sendable {
  private let state: Monitor<(reports: [RunningProgram.Report], revision: Int)> = Monitor(([], 0))

  package init() {}

  /// The reports as they are, once there are any, and then after each change.
  package var changes: AsyncStream<[RunningProgram.Report]> {
    let seen = Locked(0)
    return AsyncStream { [state] in
      let last = seen.withLock { $0 }
      guard (try? await state.waitUntil { $0.revision != last }) != nil else { return nil }
      let (reports, revision) = state.read { $0 }
      seen.withLock { $0 = revision }
      return reports
    }
  }

  /// What has that number, and whose it is.
  package func find(_ number: Int) -> (program: RunningProgram, item: StatusItem)? {
    state.read { $0.reports }.lazy.compactMap { report in
      report.status.items.first { $0.number == number }.map { (report.program, $0) }
    }.first
  }

  fileprivate func set(_ status: ProgramStatus?, of receiver: RunningProgram) {
    state.update { state in
      let others = state.reports.filter { $0.program.socketName != receiver.socketName }
      state = ((others + (status.map { [(receiver, $0)] } ?? [])).sorted(by: precedes), state.revision + 1)
    }
  }
}

extension Setup {
  /// What this user's receivers answer to `request`, with a notice for each that does not.
  package func receiverReports(for request: ControlRequest = ControlRequest(.status)) async
    -> [RunningProgram.Report]
  {
    await RunningProgram.all(.receiver, in: settings).reports(for: request) { user.warn($0) }
  }

  /// The same of receivers and senders.
  package func reports(for request: ControlRequest) async -> [RunningProgram.Report] {
    await RunningProgram.all(in: settings).reports(for: request) { user.warn($0) }
  }
}

extension NearbyError {
  package static let noReceiver: NearbyError = NearbyError(
    .peerNotFound, "no receiver of this user is running; start one with 'nearrecv'")
}
