import NearbySystem

/// How far a link is with changing its pipe.
struct MoveState {
  /// The highest move that this end has asked for or agreed to.
  var number: UInt32 = 0
  /// Whether the peer may have left the present pipe, whose end then says nothing about the peer.
  var isInDoubt: Bool = false
  /// Whether the pipe has ended in that doubt, so that only a move can save the link.
  var isStranded: Bool = false
  /// How many of the peer's bytes it has been told have come.
  var reportedCount: Int64 = 0
}

/// A link moves by carrying on the same TLS records over another pipe, each end from where the other has
/// got to. So streams and messages notice nothing, and a wrong byte can only end the link.
///
/// The new pipe comes from a trial: a link of its own, which has proven the peer and may have been measured.
/// The end that asks sends nothing after its `move`, and the other nothing after its answer until records
/// come. So no byte for this link is ever read by the trial.
extension Link {
  /// Moves to the pipe of `trial`, and returns whether it did. Either way the trial is over.
  ///
  /// It outlasts a cancellation, since the peer may already have left the old pipe.
  func move(onto trial: Link) async -> Bool {
    defer { trial.abort() }
    let moved = Promise<Bool>()
    let owner: LinkState.Owner = { arrival in
      switch arrival {
      case .frame(.move(let answer)): moved.succeed(self.finishMove(onto: trial, after: answer))
      case .ended: moved.succeed(false)
      default: break
      }
    }
    guard (try? trial.deliver(to: owner)) != nil, let request = update({ $0.beginMove() }) else {
      return false
    }
    trial.send(.move(request))
    return await withoutCancellation {
      (try? await withTimeout(Limits.pathTrial) { try await moved.value }) ?? false
    }
  }

  /// Agrees to the peer's request on `trial` if it can. Call it from the trial's owner, while that is not reading.
  func answer(_ request: Move, on trial: Link) {
    update { state in
      guard state.multiplexer.ending == nil, let transport = state.transport,
        request.number > state.move.number, request.received <= transport.furthestSent
      else { return }
      // A later acknowledgement may have overtaken the request.
      let start = max(request.received, transport.tls.output.start)
      let answer = Move(number: request.number, received: transport.receivedCount, start: start)
      guard let pipe = trial.update({ $0.surrenderPipe(saying: .move(answer)) }) else { return }
      state.move.number = request.number
      transport.replacePipe(
        with: pipe, sendingFrom: start, receivingFrom: answer.received, waitsForPeer: true)
      didMove(&state)
    }
    trial.abort()
  }

  private func finishMove(onto trial: Link, after answer: Move) -> Bool {
    update { state in
      guard let transport = state.transport, answer.number == state.move.number,
        (transport.tls.output.start...transport.furthestSent).contains(answer.received),
        answer.start <= transport.receivedCount, let pipe = trial.update({ $0.surrenderPipe(saying: nil) })
      else { return false }
      transport.replacePipe(
        with: pipe, sendingFrom: answer.received, receivingFrom: answer.start, waitsForPeer: false)
      // The peer waits for a first byte.
      state.multiplexer.send(.keepAlive)
      didMove(&state)
      return true
    }
  }

  private func didMove(_ state: inout LinkState) {
    guard let transport = state.transport else { return }
    (state.move.isInDoubt, state.move.isStranded) = (false, false)
    state.liveness.heardCount += 1
    state.multiplexer.effects.hasNews = true
    state.multiplexer.effects.arrivals.append(.moved(transport.route))
    do { try watch(transport) } catch { state.lose(because: error) }
  }
}

extension LinkState {
  /// The dialer's moves have odd numbers and the listener's even ones.
  fileprivate mutating func beginMove() -> Move? {
    guard multiplexer.ending == nil, let transport, move.number < .max - 2 else { return nil }
    move.number += move.number.isMultiple(of: 2) == (multiplexer.role == .dialer) ? 1 : 2
    move.isInDoubt = true
    return Move(number: move.number, received: transport.receivedCount)
  }

  /// Ends a trial and leaves its pipe open. Nil if it has ended, or could not send all that it had to say.
  ///
  /// The owner is not told, since it is the one that asks.
  fileprivate mutating func surrenderPipe(saying last: Frame?) -> (any BytePipe)? {
    if let last { multiplexer.send(last) }
    flush()
    guard multiplexer.ending == nil, transport?.backlog == 0, transport?.sendFailure == nil else {
      return nil
    }
    owner = nil
    multiplexer.end(with: NearbyError(.cancelled, "the trial of a path is over"))
    return transport.take()?.pipe
  }

  /// Tells the peer what it need not keep. That rides with other frames, unless much has come without any.
  mutating func acknowledgeIfDue() {
    guard multiplexer.canMove, let count = transport?.receivedCount else { return }
    let due = multiplexer.effects.outgoing.isEmpty ? Limits.unacknowledgedSize / 4 : Limits.blockSize
    guard count - move.reportedCount >= due else { return }
    move.reportedCount = count
    multiplexer.send(.received(count))
  }
}
