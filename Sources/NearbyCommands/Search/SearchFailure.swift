import Nearby

/// Words the ways in which a search ends without its peer, each with the next step.
enum SearchFailure {
  static func ending(
    _ choice: PeerChoice, among listed: [DiscoveredPeer], after wait: Duration, last failure: (any Error)?
  ) -> NearbyError {
    let wanted = choice.description
    switch choice.verdict(among: listed) {
    case .ambiguous(let peers):
      return NearbyError(
        .ambiguous, "'\(wanted)' could be \(list(peers)); name one by its ID, as in --to \(peers[0].id.short)"
      )
    case .otherKeys(let peers):
      return NearbyError(
        .identityMismatch,
        "'\(wanted)' is remembered as \(choice.expectedID?.short ?? "another"), but only \(list(peers)) is "
          + "nearby; if its key really changed, run: nearpeer forget \(shellQuoted(wanted))")
    case .certain, .firstContact:
      if let failure = failure as? NearbyError, failure.code == .identityMismatch { return failure }
      let cause = (failure as? NearbyError).map { " (\($0.message))" } ?? ""
      return NearbyError(
        .unreachable,
        "'\(wanted)' is nearby but does not answer\(cause); a firewall there may block its port: "
          + "run 'nearpeer doctor' on it")
    case .nobody where !listed.isEmpty:
      let names = Set(listed.map(\.peer.name)).sorted()
      let hostName = String(wanted.prefix { $0 != "." })
      let others = names.prefix(CommandLimits.namesShown).joined(separator: ", ")
      let advice =
        Suggestion.closest(to: hostName, among: names).map { "did you mean '\($0)'? Otherwise" }
        ?? "nearby: \(others). Either choose one, or"
      return NearbyError(
        .peerNotFound,
        "found no receiver '\(wanted)' in \(TimeSpan.describe(wait)); \(advice) start nearrecv there, "
          + "or send by address: --to ADDRESS[:PORT]")
    case .nobody:
      return NearbyError(
        .peerNotFound,
        "found no receiver '\(wanted)' in \(TimeSpan.describe(wait)); check that nearrecv runs there. "
          + "If this network blocks multicast, send by address: --to ADDRESS[:PORT] (see 'nearpeer doctor')")
    }
  }

  static func silence(at selector: PeerSelector) -> NearbyError {
    NearbyError(.unreachable, "\(selector) does not answer")
  }

  /// Adds the next step to the failure of a dial by address.
  static func explaining(_ failure: any Error) -> any Error {
    guard let error = failure as? NearbyError, [.unreachable, .linkLost].contains(error.code) else {
      return failure
    }
    return NearbyError(
      .unreachable,
      "\(error.message); check that nearrecv runs there, on that port (for LocalSend, add --protocol localsend)",
      cause: error)
  }

  private static func list(_ peers: [Peer]) -> String {
    peers.map(\.description).joined(separator: " or ")
  }
}
