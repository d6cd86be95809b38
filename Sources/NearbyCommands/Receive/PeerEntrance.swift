import Nearby
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// The way in for Nearby peers: each invitation carries an offer, and gets a session of its own.
final class PeerEntrance: Sendable {
  private let reception: Reception
  private let local: LocalPeer
  private let jobs: Locked<[ReceiveJob]> = Locked([])

  init(to reception: Reception, local: LocalPeer) {
    self.reception = reception
    self.local = local
  }

  /// Serves senders until the task is cancelled.
  func serve(_ advertiser: Advertiser) async {
    await withDiscardingTaskGroup { group in
      group.addTask { [output = reception.output] in
        for await exchange in advertiser.abandonedExchanges {
          output.notice(
            "\(exchange.peer) at \(exchange.address.host) left before making an offer; "
              + "if this repeats, compare codes with care")
        }
      }
      for await invitation in advertiser.invitations {
        group.addTask { await self.answer(invitation) }
      }
    }
  }

  private func answer(_ invitation: Invitation) async {
    let offer: Offer
    do {
      offer = try Offer(invitation)
    } catch {
      invitation.decline(reason: NearbyError(wrapping: error))
      return reception.output.notice("declined \(invitation.peer): \(error)")
    }
    let running = jobs.withLock { $0 }
    if running.contains(where: { $0.takeRedial(invitation, offering: offer) }) { return }
    for job in running where job.isRepeated(by: offer, from: invitation.peer.id) {
      if await job.giveWay() { reception.makeWayForSuccessor() }
    }

    let report = TransferReport(.receiving, offer, party: Party(invitation.peer), output: reception.output)
    reception.output.step("\(invitation.peer) calls from \(invitation.address.host), code \(invitation.code)")
    guard await isAdmitted(invitation, report: report) else { return }
    let job = ReceiveJob(
      from: invitation.peer.id, report: report, place: reception.place, local: local, output: reception.output
    )
    jobs.withLock { $0.append(job) }
    let result = await Result(awaiting: {
      try await report.showingProgress { try await job.run(accepting: invitation) }
    })
    jobs.withLock { $0.removeAll { $0 === job } }
    if case .failure(is ReceiveJob.Superseded) = result {
      return report.withdrawn(NearbyError(.linkLost, "\(invitation.peer) has started the transfer again"))
    }
    await reception.conclude(report, with: result)
  }

  /// Gets consent, for as long as the sender waits for it.
  private func isAdmitted(_ invitation: Invitation, report: TransferReport) async -> Bool {
    let withdrawal = Promise<NearbyError>()
    // Reported last, so that it follows the question that it takes down.
    defer { if case .success(let reason) = withdrawal.result { report.withdrawn(reason) } }
    return await withTaskGroup(of: Bool.self) { group in
      group.addTask { [reception] in
        do {
          try await reception.admit(report, code: invitation.code)
          return true
        } catch {
          let isStopping = error is CancellationError
          invitation.decline(
            reason: isStopping ? NearbyError(.declined, "it was stopped") : NearbyError(wrapping: error))
          return false
        }
      }
      group.addTask {
        if let reason = await invitation.ended() { withdrawal.succeed(reason) }
        return false
      }
      let first = await group.next()
      group.cancelAll()
      // A yes that crosses the sender's withdrawal has taken the one place of `--once`, so it must run its course.
      let second = await group.next()
      return first == true || second == true
    }
  }
}
