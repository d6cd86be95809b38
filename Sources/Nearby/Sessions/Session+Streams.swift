import NearbySystem

extension Session {
  /// Opens a two-way stream to a member. It takes no round trip: writing can start at once.
  ///
  /// - Parameters:
  ///   - name: What the stream is for, in at most 255 bytes.
  ///   - peer: The member, which finds the stream in ``incomingStreams(channel:)``.
  ///   - channel: Keeps the streams of one part of a program, or of a library, apart from the others.
  /// - Returns: This end of the stream.
  /// - Throws: ``NearbyError`` with the code `notConnected`, `invalidArgument`, or `limitExceeded` when 256
  ///   streams that this end opened to `peer` are still open.
  public func openStream(named name: String, to peer: Peer, channel: String = "") async throws -> ByteStream {
    guard max(name.utf8.count, channel.utf8.count) <= Limits.labelSize else {
      throw NearbyError(
        .invalidArgument, "a stream's name and channel hold at most \(Limits.labelSize) bytes each")
    }
    let link = try link(to: peer)
    let stream = try await link.wait { (state: inout LinkState) -> StreamState? in
      guard state.multiplexer.stage == .open, state.multiplexer.ending == nil,
        state.transport?.hasRoom(for: 0) == true
      else { return nil }
      return try state.multiplexer.streams.open(name: name, channel: channel, &state.multiplexer.effects)
    }
    return ByteStream(stream, on: link, to: peer)
  }

  /// The streams that members open on `channel`, those already waiting first. Each goes to one reader.
  ///
  /// The sequence ends with the session. While 512 streams wait to be taken, further ones are cancelled.
  public func incomingStreams(channel: String = "") -> AsyncStream<ByteStream> {
    AsyncStream { [streams = driver.streams] in await streams.next(on: channel) }
  }

  /// Puts an incoming stream back once `prepare` returns true, so that a slow one holds up no other.
  package func requeue(
    _ stream: ByteStream, on channel: String, after prepare: @escaping @Sendable () async -> Bool
  ) {
    driver.scope.run { [streams = driver.streams] in
      if await prepare() { streams.add(stream, to: channel) }
    }
  }

  /// The streams that one member opens on `channel`. Those of other members stay for other readers.
  ///
  /// The sequence ends when none is waiting and `peer` is neither connected nor connecting.
  public func incomingStreams(from peer: Peer, channel: String = "") -> AsyncStream<ByteStream> {
    AsyncStream { [driver] in
      await driver.streams.next(on: channel, from: peer) {
        driver.read { ($0.mesh.members[peer]?.reported ?? .notConnected) == .notConnected }
      }
    }
  }
}
