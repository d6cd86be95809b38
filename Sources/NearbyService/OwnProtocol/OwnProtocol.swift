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
      for await _ in browser.events { show(browser.peers.map { RemoteDevice($0.peer, at: $0.addresses) }) }
    }
  }

  private func report(problemOf browser: Browser) async {
    if let problem = await browser.problem(), context.radioWarning.succeed(()) {
      context.events.send(.notice(problem.message))
    }
  }
}
