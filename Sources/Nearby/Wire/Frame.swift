import NearbySystem

/// Any frame that is not payload. `nearby-protocol(7)` describes each.
enum Frame: Equatable, Sendable {
  case hello(Hello)
  case invite(Invite)
  case accept(SessionEndpoints)
  case confirm
  case goodbye(Goodbye)
  case keepAlive
  case ping(UInt32)
  case pong(UInt32)
  case introduce([MemberProfile])
  case addresses(PathHints)
  /// How many bytes of records have come.
  case received(Int64)
  case move(Move)
  /// From one `PathMaker` to the other. An empty message ends the round.
  case raise(round: UInt32, [UInt8])
  case open(stream: UInt32, name: String, channel: String)
  case finish(stream: UInt32)
  case cancel(stream: UInt32, Reason)
  /// Stream 0 stands for messages.
  case credit(stream: UInt32, UInt32)
  case messageAbandon

  private enum IntroduceField: UInt64 { case profile = 1 }
  private enum CreditField: UInt64 { case amount = 1 }
  private enum ReceivedField: UInt64 { case count = 1 }
  private enum RaiseField: UInt64 { case message = 1 }
  private enum OpenField: UInt64 {
    case name = 1
    case channel = 2
  }

  /// Nil for the kinds that carry payload.
  init?(_ kind: FrameHeader.Kind, number: UInt32, body: ByteReader) throws {
    try body.skipFields()
    switch kind {
    case .hello: self = .hello(try Hello(from: body))
    case .invite: self = .invite(try Invite(from: body))
    case .accept: self = .accept(try SessionEndpoints(from: body))
    case .confirm: self = .confirm
    case .goodbye: self = .goodbye(try Goodbye(from: body))
    case .keepAlive: self = .keepAlive
    case .ping: self = .ping(number)
    case .pong: self = .pong(number)
    case .introduce:
      var profiles: [MemberProfile] = []
      try body.fields { (_: IntroduceField, value) in
        if profiles.count < Limits.sessionSize { profiles.append(try MemberProfile(from: value)) }
      }
      self = .introduce(profiles)
    case .addresses: self = .addresses(try PathHints(from: body))
    case .received:
      var count: Int64 = 0
      try body.fields { (_: ReceivedField, value) in count = try value.number() }
      self = .received(count)
    case .move: self = .move(try Move(number: number, from: body))
    case .raise:
      var message: [UInt8] = []
      try body.fields { (_: RaiseField, value) in message = value.bytes }
      self = .raise(round: number, message)
    case .open:
      var labels: [OpenField: String] = [:]
      try body.fields { (field: OpenField, value) in labels[field] = try value.text(upTo: Limits.labelSize) }
      self = .open(stream: number, name: labels[.name] ?? "", channel: labels[.channel] ?? "")
    case .finish: self = .finish(stream: number)
    case .cancel: self = .cancel(stream: number, try Reason(from: body))
    case .credit:
      var amount: UInt32 = 0
      try body.fields { (_: CreditField, value) in amount = try value.number() }
      self = .credit(stream: number, amount)
    case .messageAbandon: self = .messageAbandon
    case .data, .messagePart, .messageEnd, .filler: return nil
    }
  }

  /// The header and the body.
  var encoded: [UInt8] {
    let body = ByteWriter(writeBody).bytes
    let (kind, number) = address
    return ByteWriter {
      $0.bigEndian(FrameHeader(kind, length: body.count, number: number).bits)
      $0.raw(body)
    }.bytes
  }

  private var address: (kind: FrameHeader.Kind, number: UInt32) {
    switch self {
    case .hello: (.hello, 0)
    case .invite: (.invite, 0)
    case .accept: (.accept, 0)
    case .confirm: (.confirm, 0)
    case .goodbye: (.goodbye, 0)
    case .keepAlive: (.keepAlive, 0)
    case .ping(let number): (.ping, number)
    case .pong(let number): (.pong, number)
    case .introduce: (.introduce, 0)
    case .addresses: (.addresses, 0)
    case .received: (.received, 0)
    case .move(let move): (.move, move.number)
    case .raise(let round, _): (.raise, round)
    case .open(let stream, _, _): (.open, stream)
    case .finish(let stream): (.finish, stream)
    case .cancel(let stream, _): (.cancel, stream)
    case .credit(let stream, _): (.credit, stream)
    case .messageAbandon: (.messageAbandon, 0)
    }
  }

  private func writeBody(to body: inout ByteWriter) {
    switch self {
    case .hello(let hello): hello.write(to: &body)
    case .invite(let invite): invite.write(to: &body)
    case .accept(let endpoints): endpoints.write(to: &body)
    case .goodbye(let goodbye): goodbye.write(to: &body)
    case .introduce(let profiles):
      for profile in profiles { body.field(IntroduceField.profile, ByteWriter(profile.write).bytes) }
    case .addresses(let hints): hints.write(to: &body)
    case .received(let count): body.optionalField(ReceivedField.count, number: count)
    case .move(let move): move.write(to: &body)
    case .raise(_, let message): body.optionalField(RaiseField.message, message)
    case .open(_, let name, let channel):
      body.optionalField(OpenField.name, name.utf8)
      body.optionalField(OpenField.channel, channel.utf8)
    case .cancel(_, let reason): reason.write(to: &body)
    case .credit(_, let amount): body.optionalField(CreditField.amount, number: amount)
    case .confirm, .keepAlive, .ping, .pong, .finish, .messageAbandon: break
    }
  }
}
