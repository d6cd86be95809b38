import NearbySystem

/// Reaches a peer at whichever of its addresses first proves the right identity, and trades hellos.
struct Dialer: Sendable {
  private typealias Route = (address: PeerAddress, transport: any PipeTransport)

  /// A link on which both ends have said hello.
  struct Greeted: Sendable {
    let link: Link
    let peer: Peer
    let hello: Hello
  }

  let local: LocalPeer
  let destination: Destination
  let media: [Medium]

  /// - Throws: `unreachable`, `identityMismatch`, or the reason with which the peer refused.
  func dial(saying hello: Hello, within limit: Duration) async throws -> Greeted {
    let greeted = try await withTimeout(limit) {
      let link = try await race(again: hello.purpose == .invitation ? Limits.radioRedials : 0)
      do {
        link.sayHello(hello)
        let (peer, answer) = try await link.receiveHello()
        guard peer != local.peer else {
          throw NearbyError(.invalidArgument, "\(link.address) is this peer itself")
        }
        link.allow(nil)
        return Greeted(link: link, peer: peer, hello: answer)
      } catch {
        link.abort()
        throw unreachable(for: error)
      }
    }
    guard let greeted else { throw NearbyError(.unreachable, "cannot reach \(destination): no answer") }
    return greeted
  }

  /// The addresses that can be dialled, the best medium's first.
  private var routes: [Route] {
    media.flatMap { medium in
      destination.addresses.filter { $0.medium == medium.name }
        .flatMap { $0.socketAddress.map { LocalNetwork.scoped($0).map(PeerAddress.init) } ?? [$0] }
        .prefix(Limits.addressesPerPeer).map { ($0, medium.transport) }
    }
  }

  /// Runs the race again while a radio, and nothing else, leads to the peer and fails.
  private func race(again redials: Int) async throws -> Link {
    do {
      return try await race()
    } catch let error as NearbyError where error.code == .unreachable && redials > 0 {
      guard let best = routes.first, best.address.socketAddress == nil else { throw error }
      try await Task.sleep(for: Limits.radioRedialPause)
      return try await race(again: redials - 1)
    }
  }

  /// The race runs to the end of the handshake, since an address may lead to some other peer.
  private func race() async throws -> Link {
    var untried = routes[...]
    let hasNetwork = untried.first?.address.socketAddress != nil
    guard untried.count > 1 else {
      guard let only = untried.first else {
        throw NearbyError(.unreachable, "no address is known for \(destination)")
      }
      return try await secure(only)
    }
    let outcome: Result<Link, any Error> = await withThrowingTaskGroup(of: Link?.self) { group in
      var outcome: Result<Link, any Error> = .failure(CancellationError())
      repeat {
        // A failure, or the end of a head start, lets the next address go.
        if !Task.isCancelled, let route = untried.popFirst() {
          group.addTask {
            if hasNetwork, route.address.socketAddress == nil {
              try await Task.sleep(for: Limits.networkHeadStart)
            }
            return try await secure(route)
          }
          if !untried.isEmpty { group.addTask { try await headStart() } }
        }
        do {
          guard let link = try await group.next() ?? nil else { continue }
          outcome = .success(link)
          break
        } catch {
          if case .failure(let kept as NearbyError) = outcome, kept.code == .identityMismatch { continue }
          outcome = .failure(error)
        }
      } while !group.isEmpty || (!untried.isEmpty && !Task.isCancelled)
      group.cancelAll()
      while let late = await group.nextResult() { try? late.get()?.abort() }
      return outcome
    }
    return try outcome.get()
  }

  private func headStart() async throws -> Link? {
    try await Task.sleep(for: Limits.dialStagger)
    return nil
  }

  private func secure(_ route: Route) async throws -> Link {
    let address = route.address
    var link: Link?
    do {
      let dialled = try Link(over: route.transport.dial(address), role: .dialer, context: local.tls)
      link = dialled
      let id = try await dialled.provenID
      if let expected = destination.id, id != expected {
        throw NearbyError(.identityMismatch, "the peer at \(address) has the ID \(id), not \(expected)")
      }
      return dialled
    } catch {
      link?.abort()
      throw unreachable(for: error)
    }
  }

  /// A link that breaks before the hellos is a peer that was never reached.
  private func unreachable(for error: any Error) -> any Error {
    if let error = error as? SystemError, error.isOutOfResources {
      return NearbyError(.systemFailure, "cannot dial \(destination): \(error)", cause: error)
    }
    var cause: (any Error)? = error as? SystemError
    if let error = error as? NearbyError, [.linkLost, .timedOut, .peerLeft].contains(error.code) {
      cause = error.cause ?? MalformedData("no answer")
    }
    return cause.map { NearbyError(.unreachable, "cannot reach \(destination): \($0)", cause: $0) } ?? error
  }
}
