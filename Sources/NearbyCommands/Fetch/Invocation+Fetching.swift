import NearbyFrontEnd
import NearbyService
import NearbySystem

extension Invocation {
  /// Runs `body` with a fetcher whose events are printed and recorded.
  ///
  /// - Parameter lastFailure: That of the last request to end, whose events have said all that there is to say.
  func withFetcher(
    calling role: Role, options: Sender.Options, lastFailure: Locked<ExitStatus?> = Locked(nil),
    _ body: (Fetcher) async throws -> ExitStatus
  ) async throws -> ExitStatus {
    CurrentProcess.raiseDescriptorLimit()
    let device = try await setup.diallingDevice()
    let printer = EventPrinter(self, as: device)
    do {
      return try await NearbyService.withFetcher(device, calling: role, options: options) { event in
        history?.record(event)
        printer.print(event)
        guard case .transfer(let transfer, let step) = event, step.isLast else { return }
        lastFailure.withLock { $0 = ExitStatus(of: transfer) }
      } _: { fetcher in
        try await body(fetcher)
      }
    } catch {
      guard let status = lastFailure.withLock({ $0 }) else { throw error }
      return status
    }
  }
}
