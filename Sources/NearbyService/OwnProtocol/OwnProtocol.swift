import Nearby
import NearbySystem

extension TransferProtocol {
  /// Our own protocol. A receiver listens on port 24816, or on any free one if that is taken.
  public static var nearby: TransferProtocol { nearby(port: nil) }

  /// Our own protocol, with a receiver on `port`, which must be free.
  public static func nearby(port: UInt16?) -> TransferProtocol {
    var own = TransferProtocol(.nearby)
    own.makeListener = { InvitationListener(port: port, context: $0) }
    own.makeSender = { InvitationSender(context: $0) }
    return own
  }
}

/// Finds our own programs, in the role that its context calls.
protocol PeerFinder: DeviceFinder {
  var context: SendingContext { get }
}

extension PeerFinder {
  var title: String { "Nearby" }
  var defaultPort: UInt16 { context.role.defaultPort }
  var abilities: ProtocolAbilities {
    [.checking, .updating, .comparisonCode, .durability, .resuming, .mirroring, .features]
  }
  var namesakeWait: ClosedRange<Duration> { ServiceLimits.namesakeWait }

  func discover(_ show: @escaping @Sendable ([RemoteDevice]) -> Void) async throws {
    // What was seen before a pause may be long gone.
    show([])
    try await withBrowser(for: context.role.serviceType, options: context.options.discovery) { browser in
      async let _ = report(problemOf: browser)
      // Under a lock, so that an older list cannot overtake a newer.
      let turn = Locked(())
      @Sendable func update() {
        turn.withLock { _ in
          let others = context.sought.withLock { $0 }
          show(context.known.including(context.device).devices(in: browser, orWith: others))
        }
      }
      await withDiscardingTaskGroup { group in
        group.addTask {
          var veiled: Set<VeiledPeer> = []
          while let news = try? await browser.veiledPeers(otherThan: veiled) {
            veiled = news
            // A device that has just been paired is one that hides its name again.
            try? await context.refresh()
            update()
          }
        }
        for await _ in browser.events { update() }
        group.cancelAll()
      }
    }
  }

  private func report(problemOf browser: Browser) async {
    if let problem = await browser.problem(), context.radioWarning.succeed(()) {
      context.events.send(.notice(problem.message))
    }
  }
}
