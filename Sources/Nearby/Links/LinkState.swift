import NearbySystem

/// All that a link's lock guards.
struct LinkState {
  typealias Owner = @Sendable (LinkArrival) -> Void

  var multiplexer: Multiplexer
  /// Nil once the pipe is closed, which after a goodbye is later than the multiplexer's end.
  var transport: EncryptedPipe?
  /// The peer's ID, once the handshake has proven it.
  var provenID: DeviceID?
  var liveness: Liveness = Liveness(now: .now)
  var move: MoveState = MoveState()
  /// When the link is given up unless it is open by then.
  var deadline: ProgressDeadline? = ProgressDeadline(patience: Limits.greeting, now: .now)
  /// How many more of the peer's bytes may put the deadline off.
  var greetingCredit: Int = Limits.greetingSize
  /// Takes the arrivals. Until there is one, frames of the greeting wait in `earlyFrames`.
  var owner: Owner?
  var earlyFrames: Queue<Frame> = Queue()
  /// Shared by the tasks that wait on the link as a whole.
  var news: Promise<Void>?

  // MARK: Bytes in and out

  /// Takes records from the pipe through TLS to the multiplexer.
  mutating func receive(_ bytes: UnsafeRawBufferPointer) {
    guard let transport else { return }
    // Writers have been held up by the records that wait.
    if transport.waitsForPeer { multiplexer.effects.hasNews = true }
    let records = transport.admit(bytes)
    // After a goodbye, reading goes on only to see the peer close.
    guard multiplexer.ending == nil else { return }
    liveness.heardCount += bytes.count
    transport.tls.input = records
    do {
      if provenID == nil {
        provenID = try transport.tls.shakeHands()
        guard provenID != nil else { return }
        multiplexer.effects.hasNews = true
      }
      try multiplexer.receive(from: transport.tls.decrypt)
      try transport.acknowledge(multiplexer.acknowledgedCount)
      guard transport.backlog <= Limits.backlogSize,
        transport.keptCount <= Limits.unacknowledgedSize + Limits.backlogSize
      else {
        throw MalformedData("it reads none of its replies")
      }
      if multiplexer.ending != nil { release() }
    } catch let error as MalformedData where provenID != nil {
      reject(error)
    } catch {
      // OpenSSL may have an alert to send.
      transport.flush()
      lose(because: error is TLSConnection.Closed ? nil : error)
    }
  }

  /// The most payload for one frame.
  var batchSize: Int { transport?.route.isSlow == true ? Limits.slowBatchSize : Limits.batchSize }

  /// Encrypts one frame of payload. Returns false when the writer must wait for room.
  mutating func write(_ header: FrameHeader, payload: UnsafeRawBufferPointer) -> Bool {
    guard multiplexer.stage == .open || multiplexer.stage == .trial, let transport,
      transport.hasRoom(for: payload.count)
    else {
      return false
    }
    do {
      try transport.write(header, payload: payload)
      liveness.hasSpoken = true
      return true
    } catch {
      lose(because: error)
      return false
    }
  }

  /// Encrypts the frames that the multiplexer wants sent, and sends what the pipe takes.
  mutating func flush() {
    transport?.keepsRecords = multiplexer.canMove
    acknowledgeIfDue()
    do {
      for frame in multiplexer.effects.outgoing {
        try transport?.write(frame)
        if frame != .keepAlive { liveness.hasSpoken = true }
      }
      transport?.flush()
    } catch {
      lose(because: error)
    }
    multiplexer.effects.outgoing.removeAll(keepingCapacity: true)
  }

  // MARK: Waiting

  /// A promise that is kept when the link next has news.
  mutating func nextNews() -> Promise<Void> {
    let promise = news ?? Promise()
    news = promise
    return promise
  }

  /// What is left to do once the lock is released, and who takes the arrivals.
  mutating func takeEffects() -> (LinkEffects, Owner?) {
    var effects = LinkEffects()
    swap(&effects.arrivals, &multiplexer.effects.arrivals)
    swap(&effects.wakeups, &multiplexer.effects.wakeups)
    if multiplexer.effects.hasNews, let news = news.take() { effects.wakeups.append(news) }
    multiplexer.effects.hasNews = false
    if owner == nil {
      for case .frame(let frame) in effects.arrivals { earlyFrames.append(frame) }
    }
    // The owner usually holds the link, so the link lets go of it at the end.
    return (effects, multiplexer.ending == nil ? owner : owner.take())
  }

  mutating func beat(now: ContinuousClock.Instant) {
    guard multiplexer.ending == nil else { return }
    if liveness.heardCount == 0 { liveness.progress = transport?.progress }
    if multiplexer.stage != .open {
      let heard = liveness.isReceivingOutOfOrder ? 2 * Int(Limits.smallPacketSize) : liveness.heardCount
      let earned = min(heard, greetingCredit)
      greetingCredit -= earned
      if deadline?.hasPassed(at: now, after: Int64(earned)) == true {
        return dismiss(saying: Goodbye(.timedOut))
      }
    }
    switch liveness.beat(now: now) {
    case .lost: lose(because: MalformedData("it stopped answering"))
    case .sendKeepAlive where provenID != nil: multiplexer.send(.keepAlive)
    case .sendPing where provenID != nil: _ = multiplexer.ping()
    default: break
    }
  }

  // MARK: Ending

  /// Says goodbye after all that was written, and leaves the pipe open for the peer to read it.
  mutating func close(saying goodbye: Goodbye) {
    guard multiplexer.ending == nil else { return }
    let error = goodbye.error(saidTo: multiplexer.peerName)
    guard provenID != nil else { return abort(with: error) }
    multiplexer.send(.goodbye(goodbye))
    multiplexer.end(with: error)
    flush()
    transport?.close()
  }

  /// Says goodbye and closes the pipe at once, for a peer that is not worth waiting for.
  mutating func dismiss(saying goodbye: Goodbye) {
    close(saying: goodbye)
    flush()
    release()
  }

  mutating func reject(_ fault: MalformedData) {
    dismiss(saying: Goodbye(.violation, Reason(message: fault.description)))
  }

  /// Loses the link, unless the peer may only have left this pipe for another.
  mutating func pipeEnded(because cause: (any Error)?) {
    guard move.isInDoubt || transport?.waitsForPeer == true else { return lose(because: cause) }
    move.isStranded = true
  }

  /// A nil cause is the end of the connection, without a goodbye.
  mutating func lose(because cause: (any Error)?) {
    let cause = transport?.sendFailure ?? cause ?? MalformedData("the connection was closed")
    abort(
      with: NearbyError(.linkLost, "the link to \(multiplexer.peerName) was lost: \(cause)", cause: cause))
  }

  private mutating func abort(with error: NearbyError) {
    multiplexer.end(with: error)
    release()
  }

  private mutating func release() {
    transport.take()?.pipe.close()
    multiplexer.effects.hasNews = true
  }
}
