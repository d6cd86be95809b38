import Nearby
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// One transfer to one recipient, over as many links as it takes.
struct SendJob: Sendable {
  let transfer: OutgoingTransfer
  let report: TransferReport

  private let source: Source
  private let settings: OutgoingTransfer.Options
  private let recipient: Recipient
  private let introduction: Introduction
  private let dispatch: Dispatch

  init(of source: Source, options: OutgoingTransfer.Options, to recipient: Recipient, in dispatch: Dispatch) {
    // The report needs the transfer's offer, and the transfer needs somewhere to send its events.
    let listener = Locked<TransferReport?>(nil)
    transfer = OutgoingTransfer(source, options: options) { event in listener.withLock { $0 }?.handle(event) }
    let report = TransferReport(
      .sending, transfer.offer, party: recipient.party, output: dispatch.invocation.output)
    listener.withLock { $0 = report }
    (self.source, settings, self.recipient) = (source, options, recipient)
    self.report = report
    self.dispatch = dispatch
    introduction = Introduction(to: recipient, in: dispatch, report: report)
  }

  /// Runs and reports the transfer. Returns nil if the recipient turns out to be another job's.
  func run() async -> ExitStatus? {
    do {
      let wait = dispatch.invocation.options.time(.wait) ?? CommandLimits.defaultWait
      if let device = try await LocalSendSearch(in: dispatch, for: wait).device(for: recipient) {
        let job = LocalSendJob(of: source, options: settings, to: device, as: recipient, in: dispatch)
        job.report.isOneOfSeveral = report.isOneOfSeveral
        return await job.run()
      }
      return report.finished(try await report.showingProgress { try await runOverLinks() })
    } catch is Introduction.Duplicate {
      return nil
    } catch {
      return report.failed(error)
    }
  }

  private func runOverLinks() async throws -> TransferSummary {
    let options = dispatch.invocation.options
    var wait = options.time(.wait) ?? CommandLimits.defaultWait
    var redial = RedialClock(retryTime: options.time(.retry) ?? CommandLimits.defaultRetry)
    while true {
      do {
        return try await runOverOneLink(lookingFor: wait)
      } catch let error as NearbyError where introduction.contact != nil {
        if redial.hasBegun, [.peerNotFound, .unreachable].contains(error.code) { throw lostForGood }
        if error.code == .timedOut {
          throw NearbyError(.timedOut, "\(error.message); --timeout waits longer")
        }
        // The second is a link that was lost before the transfer could start on it.
        guard [.linkLost, .notConnected].contains(error.code) else { throw error }
        guard transfer.offer.isResumable else { throw NearbyError.streamCut(with: report.party) }
        guard let left = redial.linkLost(at: .now, furthest: report.furthest) else { throw lostForGood }
        wait = left
        output.step("\(error.message)")
        report.interrupted("link lost, redialling")
      }
    }
  }

  private func runOverOneLink(lookingFor wait: Duration) async throws -> TransferSummary {
    try await withSession(dispatch.local, options: SessionOptions(maximumPeers: 2)) { session in
      let peer = try await introduction.bringReceiver(into: session, within: wait)
      async let remembering: Void = introduction.rememberReceiver()
      let result = await Result(awaiting: { try await transfer.run(on: session, to: peer) })
      await remembering
      return try result.get()
    }
  }

  private var output: CommandOutput { dispatch.invocation.output }

  private var lostForGood: NearbyError {
    NearbyError(
      .linkLost, "lost the link to \(report.party.description); run the same command again to resume")
  }
}
