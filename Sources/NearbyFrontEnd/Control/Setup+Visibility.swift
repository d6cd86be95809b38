import Nearby
package import NearbyService
import NearbySystem

extension Setup {
  /// Carries out a `visible` request: for the receivers that run, and for those that start later.
  ///
  /// - Returns: The reports of those that run.
  /// - Throws: `NearbyError` unless it holds for all of them.
  package func changeVisibility(by request: ControlRequest) async throws -> [RunningProgram.Report] {
    let (visibility, time) = (request.visibility ?? .everyone, request.seconds.map { Duration.seconds($0) })
    // First, so that a receiver which starts now either reads it or is told. Those that run are told even if it fails.
    let storing = await Result(awaiting: {
      try await StoredVisibility.store(
        visibility, for: time, on: await JoinedNetwork.identified(), in: settings)
    })
    let failure = Locked<String?>(nil)
    let reports = await RunningProgram.all(.receiver, in: settings).reports(for: request) { problem in
      failure.withLock { $0 = problem }
    }
    if let problem = failure.withLock({ $0 }) {
      throw NearbyError(.systemFailure, "\(problem); it stays as it was for now")
    }
    try storing.get()
    // A time that lets more in is only for those that run.
    if reports.isEmpty, let time, time < TimeSpan.forever,
      try await StoredVisibility.load(from: settings).interval(at: .now) == nil
    {
      throw NearbyError.noReceiver
    }
    return reports
  }

  /// What a receiver that started now would take over, in words. Nil if nothing has been set.
  package func storedReach() async throws -> String? {
    let stored = try await StoredVisibility.load(from: settings)
    let interval = stored.interval(at: .now)
    guard let visibility = interval?.visibility ?? stored.lasting else { return nil }
    var status = ProgramStatus(name: name, id: "", visible: visibility.rawValue)
    status.secondsLeft = interval?.timeLeft.seconds
    return status.reach
  }

  /// As `nearpeer visible` does.
  package func changeVisibility(to visibility: Receiver.Visibility) async throws {
    _ = try await changeVisibility(by: ControlRequest(request: .visible, visible: visibility.rawValue))
  }
}
