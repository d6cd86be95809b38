import Nearby
package import NearbyService
import NearbySystem
import NearbyTerminal

extension Setup {
  /// Runs a send, a watch or a share, which `nearpeer` can list and stop meanwhile. `body` must give the control's
  /// board its events. Most sends are over before anybody could ask, so one that is not `lasting` makes its socket late.
  ///
  /// - Returns: Nil if it was stopped as a whole.
  package func controlled<Value: Sendable>(
    as device: LocalDevice, lasting: Bool, holdsQuestions: Bool = false, job: RunningJob? = nil,
    _ body: @escaping @Sendable (ProgramControl) async throws -> Value
  ) async throws -> Value? {
    let control = ProgramControl(sendingAs: device, by: self, holdsQuestions: holdsQuestions, job: job)
    async let _: Void = {
      if !lasting, (try? await Task.sleep(for: FrontEndLimits.briefSend)) == nil { return }
      do {
        try await ControlServer(for: control, in: settings).serve()
      } catch {
        if lasting { user.warn("'nearpeer status' will not see this: \(error)") }
      }
    }()
    do {
      return try await cancelling {
        try await body(control)
      } when: {
        try await control.stopping.value
      }
    } catch is CancellationError where control.stopping.result != nil {
      if let job { _ = try await job.watches.remove(job.number, stopping: false) }
      user.tell("Stopped by 'nearpeer cancel'")
      return nil
    }
  }
}
