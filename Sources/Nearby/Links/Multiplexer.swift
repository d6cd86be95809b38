import NearbySystem

/// The protocol of one link in plaintext, with no I/O, encryption or clock.
///
/// It never stops reading: credit bounds what a peer may send, so no stream can hold up another.
struct Multiplexer {
  /// Fills the start of a buffer with the peer's next bytes, and returns 0 when there are none for now.
  typealias Source = (UnsafeMutableRawBufferPointer) throws -> Int

  let role: LinkRole
  /// What errors call the other end.
  var peerName: String
  var streams: StreamTable
  var messages: MessageLane = MessageLane()
  var effects: LinkEffects = LinkEffects()
  private(set) var stage: LinkStage = .new
  private(set) var ending: NearbyError?
  private(set) var lastPong: UInt32 = 0
  /// How many bytes of this end's records the peer says that it has.
  private(set) var acknowledgedCount: Int64 = 0

  /// Those that every hello so far has named.
  private var features: Hello.Features = [.moving, .raising]
  private var lastPing: UInt32 = 0
  private var headerBits: UInt64 = 0
  private var headerFill: Int = 0
  /// The frame whose body is being read, and how much of that is still to come.
  private var header: FrameHeader?
  private var remaining: Int = 0
  private var body: [UInt8] = []

  init(role: LinkRole, peerName: String) {
    self.role = role
    self.peerName = peerName
    streams = StreamTable(role: role)
  }

  var canMove: Bool { stage == .open && features.contains(.moving) }

  var canRaise: Bool { canMove && features.contains(.raising) }

  mutating func send(_ frame: Frame) {
    guard ending == nil else { return }
    // The pipe is about to be another link's, which must find no stray frame in it.
    if stage == .moving { guard case .move = frame else { return } }
    advance(past: frame)
    effects.outgoing.append(frame)
    if case .confirm = frame { effects.hasNews = true }
  }

  /// Returns the number that `lastPong` reaches when the answer has come.
  mutating func ping() -> UInt32 {
    lastPing &+= 1
    send(.ping(lastPing))
    return lastPing
  }

  /// Fails all that waits on the link. The first reason stands.
  mutating func end(with error: NearbyError) {
    guard ending == nil else { return }
    ending = error
    body = []
    messages = MessageLane()
    // To a stream, a suspension is one more way to lose the link, and calls for the same recovery.
    streams.failAll(
      with: error.code == .suspended ? NearbyError(.linkLost, error.message, cause: error) : error, &effects)
    effects.arrivals.append(.ended(error))
    effects.hasNews = true
  }

  /// Takes all that `source` has, or as far as a goodbye.
  ///
  /// - Throws: `MalformedData` when the peer breaks the protocol, and whatever `source` throws.
  mutating func receive(from source: Source) throws {
    while ending == nil {
      guard let header else {
        guard try readHeader(from: source) else { return }
        continue
      }
      if remaining > 0 {
        let count = try readBody(of: header, from: source)
        guard count > 0 else { return }
        remaining -= count
      }
      if remaining == 0 {
        self.header = nil
        try complete(header)
      }
    }
  }

  private mutating func readHeader(from source: Source) throws -> Bool {
    let count = try withUnsafeMutableBytes(of: &headerBits) { [headerFill] in
      try source($0.part(from: headerFill))
    }
    headerFill += count
    guard headerFill == FrameHeader.size else { return count > 0 }
    let next = FrameHeader(bits: UInt64(bigEndian: headerBits))
    (header, remaining, headerFill) = (next, next.length, 0)
    guard let kind = next.kind else { return true }
    guard next.length <= (try stage.bodyLimit(for: kind, from: role.opposite)) else {
      throw MalformedData("a frame is too long (\(kind), \(next.length) bytes)")
    }
    switch kind {
    case .data: try streams.expect(next.length, on: next.number)
    case .messagePart, .messageEnd: try messages.expect(next.length)
    default: break
    }
    return true
  }

  private mutating func readBody(of header: FrameHeader, from source: Source) throws -> Int {
    let kind = header.kind
    if kind == .data, let stream = streams[header.number] {
      return try stream.fill(upTo: remaining, from: source, &effects)
    }
    // Memory follows the bytes that have come, not the length that was claimed.
    let scratch = BlockQueue.pool.take()
    defer { BlockQueue.pool.giveBack(scratch) }
    let count = try source(scratch.part(from: 0, upTo: remaining))
    let bytes = UnsafeRawBufferPointer(scratch).part(from: 0, upTo: count)
    switch kind {
    case nil, .data, .filler: break
    case .messagePart, .messageEnd: messages.append(bytes)
    default: body.append(contentsOf: bytes)
    }
    return count
  }

  private mutating func complete(_ header: FrameHeader) throws {
    guard let kind = header.kind, kind != .data, kind != .messagePart else { return }
    if kind == .messageEnd { return effects.arrivals.append(.message(try messages.complete())) }
    let frame = try ByteReader.reading(body) { try Frame(kind, number: header.number, body: $0) }
    body = []
    if let frame { try handle(frame) }
  }

  private mutating func advance(past frame: Frame) {
    stage.advance(past: frame)
    if case .hello(let hello) = frame { features.formIntersection(hello.features) }
  }

  private mutating func handle(_ frame: Frame) throws {
    advance(past: frame)
    effects.hasNews = true
    switch frame {
    case .hello, .invite, .accept, .confirm, .introduce, .move: effects.arrivals.append(.frame(frame))
    case .addresses: if canMove { effects.arrivals.append(.frame(frame)) }
    case .raise: if canRaise { effects.arrivals.append(.frame(frame)) }
    case .received(let count): acknowledgedCount = max(acknowledgedCount, count)
    case .goodbye(let goodbye): end(with: goodbye.error(heardFrom: peerName))
    case .keepAlive: break
    case .ping(let number): send(.pong(number))
    case .pong(let number): if number <= lastPing { lastPong = max(lastPong, number) }
    case .open(let number, let name, let channel):
      try streams.opened(number, name: name, channel: channel, &effects)
    case .finish(let number): streams.peerFinished(number, &effects)
    case .cancel(let number, let reason): streams.peerCancelled(number, reason, by: peerName, &effects)
    case .credit(0, let amount): messages.sendCredit.grant(amount)
    case .credit(let number, let amount): streams[number]?.sendCredit.grant(amount)
    case .messageAbandon: messages.discardPartial(&effects)
    }
  }
}
