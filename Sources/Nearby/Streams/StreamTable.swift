import NearbySystem

/// The open streams of a link. The dialer's have odd numbers and the listener's even ones.
///
/// A stream leaves the table when both ends have finished or either has cancelled. Frames that were
/// already on their way to it are dropped.
struct StreamTable {
  private let role: LinkRole
  private var streams: [UInt32: StreamState] = [:]
  private var nextNumber: UInt32
  private var lastPeerNumber: UInt32 = 0
  private var ownCount: Int = 0

  init(role: LinkRole) {
    self.role = role
    nextNumber = role == .dialer ? 1 : 2
  }

  subscript(number: UInt32) -> StreamState? { streams[number] }

  // MARK: This end

  mutating func open(name: String, channel: String, _ effects: inout LinkEffects) throws -> StreamState {
    guard ownCount < Limits.streamsPerLink, nextNumber < UInt32.max - 2 else {
      throw NearbyError(
        .limitExceeded, "\(Limits.streamsPerLink) streams to one peer are open; finish or cancel some")
    }
    let stream = StreamState(number: nextNumber, name: name, channel: channel)
    streams[stream.number] = stream
    nextNumber += 2
    ownCount += 1
    effects.outgoing.append(.open(stream: stream.number, name: name, channel: channel))
    return stream
  }

  mutating func finish(_ stream: StreamState, _ effects: inout LinkEffects) {
    guard !stream.isFinished, stream.failure == nil else { return }
    stream.isFinished = true
    effects.outgoing.append(.finish(stream: stream.number))
    effects.hasNews = true
    if stream.peerHasFinished { remove(stream.number) }
  }

  mutating func cancel(_ stream: StreamState, because reason: NearbyError, _ effects: inout LinkEffects) {
    if remove(stream.number) != nil {
      effects.outgoing.append(.cancel(stream: stream.number, Reason(reason)))
    }
    stream.discardUnread()
    stream.fail(with: NearbyError(.cancelled, reason.message, cause: reason), &effects)
  }

  mutating func failAll(with error: NearbyError, _ effects: inout LinkEffects) {
    for stream in streams.values { stream.fail(with: error, &effects) }
    (streams, ownCount) = ([:], 0)
  }

  // MARK: The peer

  mutating func opened(_ number: UInt32, name: String, channel: String, _ effects: inout LinkEffects) throws {
    guard !isOwn(number), number > lastPeerNumber else { throw MalformedData("a stream has a wrong number") }
    lastPeerNumber = number
    // An honest peer counts its streams as this end does, and never gets here.
    guard streams.count - ownCount < Limits.streamsPerLink else {
      throw MalformedData("too many streams are open")
    }
    let stream = StreamState(number: number, name: name, channel: channel)
    streams[number] = stream
    effects.arrivals.append(.stream(stream))
  }

  /// Charges a data frame to its stream's credit.
  func expect(_ count: Int, on number: UInt32) throws {
    guard number != 0, isOwn(number) ? number < nextNumber : number <= lastPeerNumber else {
      throw MalformedData("data came for a stream that was never opened")
    }
    guard let stream = streams[number] else { return }
    guard !stream.peerHasFinished else { throw MalformedData("data came after the end of its stream") }
    guard count <= stream.receiveCredit.available else {
      throw MalformedData("more data came than was allowed")
    }
    stream.receiveCredit.spend(count)
  }

  mutating func peerFinished(_ number: UInt32, _ effects: inout LinkEffects) {
    guard let stream = streams[number] else { return }
    stream.peerHasFinished = true
    stream.wakeReader(&effects)
    if stream.isFinished { remove(number) }
  }

  mutating func peerCancelled(
    _ number: UInt32, _ reason: Reason, by peer: String, _ effects: inout LinkEffects
  ) {
    remove(number)?.fail(with: reason.explaining(.cancelledByPeer, "\(peer) cancelled"), &effects)
  }

  private func isOwn(_ number: UInt32) -> Bool { number.isMultiple(of: 2) == (role == .listener) }

  @discardableResult
  private mutating func remove(_ number: UInt32) -> StreamState? {
    guard let stream = streams.removeValue(forKey: number) else { return nil }
    if isOwn(number) { ownCount -= 1 }
    return stream
  }
}
