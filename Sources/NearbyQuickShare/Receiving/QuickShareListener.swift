import Nearby
import NearbyService
import NearbySystem

/// The way in for Quick Share. Its senders have no ID, so nothing that they say earns trust.
final class QuickShareListener: OfferListener {
  private let socket: Socket
  private let context: ReceivingContext
  private let sessions: TaskScope = TaskScope()
  /// Keeping one's promise evicts it.
  private let strangers: Locked<FairEvictionQueue<Promise<Void>>> = Locked(
    FairEvictionQueue(capacity: QuickShareLimits.strangers))
  /// Only consent forgives a handshake, or one in the middle could hide its guesses behind offers that are refused.
  private let throttle: Locked<GuessThrottle> = Locked(GuessThrottle(now: .now))

  init(context: ReceivingContext) throws {
    self.context = context
    do {
      socket = try (try? .bound(.tcp, port: TransferProtocol.quickSharePort)) ?? .bound(.tcp, port: 0)
    } catch {
      throw NearbyError(.systemFailure, "cannot listen for Quick Share: \(error)", cause: error)
    }
  }

  func listen(while body: () async throws -> Void) async throws {
    let port = socket.localAddress?.port ?? 0
    sessions.run { [self] in await acceptAll() }
    sessions.run { [context] in
      await context.whileVisible { await Announcer(port: port, options: $0, context: context).run() }
    }
    context.events.send(.listening(Endpoint(.quickShare, port: port)))
    try await running(body) { await sessions.close() }
  }

  private func acceptAll() async {
    var number = 0
    while !Task.isCancelled {
      do {
        guard let (connection, address) = try socket.accept() else {
          try await Poller.wait(for: .readable, on: socket.descriptor)
          continue
        }
        number += 1
        if context.isVisible(to: PeerAddress(address)) { attend(connection, from: address, number: number) }
        await Task.yield()
      } catch {
        try? await Task.sleep(for: QuickShareLimits.retryPause)
      }
    }
  }

  private func attend(_ connection: Socket, from address: SocketAddress, number: Int) {
    let eviction = Promise<Void>()
    strangers.withLock { $0.admit(eviction, id: number, from: address.ip) }?.succeed(())
    sessions.run { [self] in
      defer { strangers.withLock { _ = $0.remove(number) } }
      do {
        try await cancelling { [self] in
          try await FrameSocket.using(connection) { try await serve($0, from: address, number: number) }
        } when: {
          try await eviction.value
        }
      } catch is CancellationError {
      } catch {
        context.events.send(.trace("\(NearbyError.explaining(error, withPeer: address.host))"))
      }
    }
  }

  private func serve(_ frames: FrameSocket, from address: SocketAddress, number: Int) async throws {
    let (channel, info, introduction) = try await Channel.answer(over: frames) { deadline in
      while !throttle.withLock({ $0.takeToken(for: address.ip, now: .now) }) {
        guard .now < deadline else { throw LinkFault(reason: "it has begun too many handshakes") }
        try await Task.sleep(for: QuickShareLimits.retryPause)
      }
    }
    let ledger: PayloadLedger
    do {
      ledger = try PayloadLedger(introduction)
    } catch {
      context.events.send(.notice("refused a Quick Share offer from \(address.host): \(error)"))
      return await channel.part(with: .refusal(.unsupported))
    }
    let sender = RemoteDevice(
      name: info.shownName, id: nil, protocolName: .quickShare, addresses: [PeerAddress(address)])
    context.events.send(.trace("\(sender) calls from \(address.host)"))
    await IncomingSession(over: channel, from: sender, expecting: ledger).run(in: context) {
      strangers.withLock { _ = $0.remove(number) }
      throttle.withLock { $0.returnToken(for: address.ip) }
    }
  }
}
