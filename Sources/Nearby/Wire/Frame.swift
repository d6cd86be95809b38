import NearbySystem

/// Any frame that is not payload. `nearby-protocol(7)` describes each, with the tags used here.
enum Frame: Equatable, Sendable {
  case hello(Hello)
  case invite(Invite)
  case accept(Reach)
  case confirm
  case goodbye(Farewell)
  case keepAlive
  case ping(UInt32)
  case pong(UInt32)
  case introduce([MemberCard])
  case open(stream: UInt32, name: String, channel: String)
  case finish(stream: UInt32)
  case cancel(stream: UInt32, Reason)
  /// Stream 0 stands for messages.
  case credit(stream: UInt32, UInt32)
  case messageAbandon

  /// Nil for the kinds that carry payload.
  init?(_ kind: FrameHeader.Kind, number: UInt32, body: ByteReader) throws {
    let fields = try Fields(body)
    switch kind {
    case .hello: self = .hello(try Hello(fields))
    case .invite: self = .invite(try Invite(fields))
    case .accept: self = .accept(try Reach(fields))
    case .confirm: self = .confirm
    case .goodbye: self = .goodbye(try Farewell(fields))
    case .keepAlive: self = .keepAlive
    case .ping: self = .ping(number)
    case .pong: self = .pong(number)
    case .introduce:
      self = .introduce(try fields.all(1, upTo: Limits.sessionSize).map { try MemberCard(Fields($0)) })
    case .open:
      self = .open(
        stream: number, name: try fields.text(1, upTo: Limits.labelSize),
        channel: try fields.text(2, upTo: Limits.labelSize))
    case .finish: self = .finish(stream: number)
    case .cancel: self = .cancel(stream: number, try Reason(fields))
    case .credit: self = .credit(stream: number, try fields.number(1))
    case .messageAbandon: self = .messageAbandon
    case .data, .messagePart, .messageEnd: return nil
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
    case .accept(let reach): reach.write(to: &body)
    case .goodbye(let farewell): farewell.write(to: &body)
    case .introduce(let cards):
      for card in cards { body.field(1, ByteWriter(card.write).bytes) }
    case .open(_, let name, let channel):
      body.optionalField(1, name.utf8)
      body.optionalField(2, channel.utf8)
    case .cancel(_, let reason): reason.write(to: &body)
    case .credit(_, let amount): body.optionalField(1, number: amount)
    case .confirm, .keepAlive, .ping, .pong, .finish, .messageAbandon: break
    }
  }
}
