import Nearby
import NearbySystem

/// The receivers nearby, for all the recipients of one command.
///
/// Discovery starts only when somebody first waits on the list: a send by address never pays for it.
final class PeerDirectory: Sendable {
  private struct State {
    var isWanted: Bool = false
    var peers: [DiscoveredPeer] = []
    var failure: (any Error)?
  }

  private let state: Monitor<State> = Monitor(State())

  /// Provides a directory while `body` runs.
  static func open<Value>(
    options: DiscoveryOptions, _ body: (PeerDirectory) async throws -> Value
  ) async rethrows -> Value {
    let directory = PeerDirectory()
    return try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask { await directory.browseOnDemand(options: options) }
      defer { group.cancelAll() }
      return try await body(directory)
    }
  }

  var peers: [DiscoveredPeer] { state.read(\.peers) }

  /// Waits until `answer` finds something in the list.
  func first<Answer>(_ answer: ([DiscoveredPeer]) -> Answer?) async throws -> Answer {
    state.update { $0.isWanted = true }
    return try await state.wait { state in
      if let failure = state.failure { throw failure }
      return answer(state.peers)
    }
  }

  /// The list after looking for `time`.
  func peers(after time: Duration) async throws -> [DiscoveredPeer] {
    _ = try await withTimeout(time) { try await self.first { _ in Bool?.none } }
    return peers
  }

  private func browseOnDemand(options: DiscoveryOptions) async {
    do {
      try await state.waitUntil(\.isWanted)
      try await withBrowser(for: TransferService.type, options: options) { browser in
        for await _ in browser.events { state.update { $0.peers = browser.peers } }
      }
    } catch {
      state.update { $0.failure = error }
    }
  }
}
