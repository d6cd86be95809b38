import NearbySystem

extension Session {
  /// The messages from all members, those already waiting first. Each goes to one reader.
  ///
  /// The sequence ends with the session. Senders of reliable messages wait while it is not read.
  public var messages: AsyncStream<Message> { AsyncStream(unfolding: driver.messages.next) }

  /// The events and the messages in one order, from the session's start: a peer's messages come after it has
  /// connected and before it has left.
  ///
  /// Read it in one task, in place of ``messages``. It ends with the session. A reader more than 4,096 events
  /// behind loses the oldest.
  public var activity: AsyncStream<SessionActivity> { AsyncStream(unfolding: driver.messages.nextActivity) }

  /// Sends one message.
  ///
  /// A reliable send suspends while a recipient is behind, without holding up the other recipients. A return
  /// means that the message is on its way, not that it has arrived. Each recipient gets all of it or none.
  ///
  /// - Parameters:
  ///   - bytes: The contents, at most ``Message/Delivery/maximumSize`` bytes.
  ///   - peers: The recipients. Nil is every member that can take it; one that leaves meanwhile is no error.
  ///   - delivery: How it travels.
  /// - Throws: ``NearbyError``. Before anything is sent: `invalidArgument` for too many bytes, `notConnected`
  ///   for a recipient that is no member, and `unsupported` where unreliable messages are not allowed.
  ///   After the others have been served: the reason why a recipient's link ended.
  public func send(_ bytes: [UInt8], to peers: [Peer]? = nil, delivery: Message.Delivery = .reliable)
    async throws
  {
    try await send(MessageBody(bytes: bytes, type: ""), to: peers, delivery: delivery)
  }

  /// Sends a value as JSON under the name of its type, for ``Message/value(as:named:)`` to read.
  ///
  /// - Parameters:
  ///   - value: The value.
  ///   - name: A name of 1 to 63 bytes that outlasts renaming the type. The default is the type's own.
  ///   - peers: The recipients, or nil for every member.
  ///   - delivery: How it travels.
  /// - Throws: As ``send(_:to:delivery:)-([UInt8],_,_)`` does, and `invalidArgument` when the value cannot
  ///   be encoded.
  public func send(
    value: some Encodable, named name: String? = nil, to peers: [Peer]? = nil,
    delivery: Message.Delivery = .reliable
  ) async throws {
    let body = try MessageBody(value, named: name)
    guard (1...Limits.messageTypeSize).contains(body.type.utf8.count) else {
      throw NearbyError(
        .invalidArgument, "'\(body.type)' is not 1 to \(Limits.messageTypeSize) bytes; pass another name")
    }
    try await send(body, to: peers, delivery: delivery)
  }

  private func send(_ body: MessageBody, to peers: [Peer]?, delivery: Message.Delivery) async throws {
    guard body.bytes.count <= delivery.maximumSize else {
      throw NearbyError(
        .invalidArgument,
        "this message has \(body.bytes.count) bytes, and may have at most \(delivery.maximumSize)")
    }
    let links =
      try peers.map { try ($0.count > 1 ? Array(Set($0)) : $0).map(link) }
      ?? driver.read { state in
        state.mesh.members.values.compactMap { $0.link.flatMap { state.links[$0]?.link } }
      }
    let encoded = body.encoded
    guard delivery.isReliable else { return try send(datagram: encoded, beside: links, named: peers ?? []) }
    let failure = await send(encoded, waitingFor: links.filter { !$0.offer(message: encoded) })
    guard let failure else { return }
    try Task.checkCancellation()
    if peers != nil { throw failure }
  }

  /// Returns one of the failures, once every link has had its chance.
  private func send(_ message: [UInt8], waitingFor links: [Link]) async -> (any Error)? {
    guard !links.isEmpty else { return nil }
    return await withThrowingTaskGroup(of: Void.self) { group in
      for link in links { group.addTask { try await link.send(message: message) } }
      var failure: (any Error)?
      while let result = await group.nextResult() {
        if case .failure(let error) = result { failure = error }
      }
      return failure
    }
  }

  private func send(datagram: [UInt8], beside links: [Link], named peers: [Peer]) throws {
    let unable = driver.read { state in
      peers.first { state.mesh.members[$0]?.profile?.endpoints.datagramPort == 0 }
    }
    guard let port = driver.datagrams, unable == nil else {
      let whose = driver.datagrams == nil ? "this session" : "the session of \(unable!.name)"
      throw NearbyError(.unsupported, "\(whose) was made without the option allowsUnreliableMessages")
    }
    for link in links {
      // A medium without IP has no datagrams, so there the link takes the message if it has room.
      if link.address.socketAddress == nil {
        _ = link.offer(message: datagram)
      } else {
        try port.send(datagram, beside: link.id)
      }
    }
  }
}
