import NearbySystem

/// What every chunk of one payload repeats.
struct PayloadHeader: Equatable, Sendable {
  enum Kind: Int64, Sendable {
    case bytes = 1
    case file, stream
  }

  var id: Int64 = PayloadHeader.randomID()
  var kind: Kind
  var size: UInt64
  /// These three are sent with a file, since Windows saves by them. They are never read: only the offer counts.
  var name: String?
  var folder: String = ""
  var modifiedMilliseconds: Int64?

  static func randomID() -> Int64 { .random(in: 1 ... .max) }

  fileprivate func write(to header: inout ProtoWriter) {
    header.add(1, id)
    header.add(2, kind.rawValue)
    header.add(3, size)
    header.add(4, false)
    guard let name else { return }
    header.add(5, name)
    header.add(6, folder)
    if let modifiedMilliseconds { header.add(7, modifiedMilliseconds) }
  }
}

/// A piece of a payload. Its body is borrowed from the frame that it came in.
struct Chunk {
  let header: PayloadHeader
  let offset: UInt64
  var isLast: Bool = false
  var body: UnsafeRawBufferPointer = UnsafeRawBufferPointer(start: nil, count: 0)

  /// The empty chunk that ends a payload. Samsung drops a file whose last chunk has data.
  static func ending(_ header: PayloadHeader) -> Chunk {
    Chunk(header: header, offset: header.size, isLast: true)
  }

  /// Checks that it carries on from the `held` bytes of a payload of `size`.
  func check(following held: UInt64, of size: UInt64) throws {
    // Some senders end a payload with an empty chunk at offset 0.
    guard offset == held || (isLast && body.isEmpty && offset == 0) else {
      throw MalformedData("a chunk is out of order")
    }
    guard header.size == size else { throw MalformedData("a payload has not the size that was stated") }
    guard UInt64(body.count) <= size - held else {
      throw MalformedData("a payload is longer than was stated")
    }
    guard !isLast || held + UInt64(body.count) == size else {
      throw MalformedData("a payload is shorter than was stated")
    }
  }
}

/// A frame of the connection layer.
enum OfflineFrame {
  case request(endpointID: [UInt8], EndpointInfo)
  case response(accepts: Bool, knowsSafeDisconnection: Bool)
  case chunk(Chunk)
  /// The payload has failed, or is cancelled.
  case abandonment(PayloadHeader, offset: UInt64)
  case keepAlive(isAnswer: Bool, number: Int64)
  case disconnection(isRequest: Bool, isAnswer: Bool)
  /// What asks nothing of us: an acknowledgement, a type of a later version, or the offer of another network, which
  /// is never followed.
  case ignored

  private static let wifiLAN: Int = 5
  /// Samsung breaks off the handshake with one that says Linux.
  private static let android: Int = 1

  init(_ message: ProtoReader) throws {
    let (type, body) = try message.frame()
    switch type {
    case 1: self = .request(endpointID: try body.part(1).bytes, try EndpointInfo(body.part(6).bytes))
    case 2:
      let accepts = try body.integerIfPresent(3).map { $0 == 1 } ?? (body.integer(1) == 0)
      self = .response(accepts: accepts, knowsSafeDisconnection: try body.integer(7) >= 1)
    case 3: self = try Self.transfer(body)
    case 5: self = .keepAlive(isAnswer: try body.integer(1) != 0, number: try body.integer(2))
    case 6: self = .disconnection(isRequest: try body.integer(1) != 0, isAnswer: try body.integer(2) != 0)
    default: self = .ignored
    }
  }

  private static func transfer(_ body: ProtoReader) throws -> OfflineFrame {
    let (packet, fields) = (try body.integer(1), try body.part(2))
    if packet == 2, [1, 2].contains(try body.part(4).integer(1)) {
      return .abandonment(PayloadHeader(id: try fields.integer(1), kind: .file, size: 0), offset: 0)
    }
    guard packet == 1 else { return .ignored }
    guard let kind = PayloadHeader.Kind(rawValue: try fields.integer(2)) else {
      throw MalformedData("a payload is of an unknown type")
    }
    let header = PayloadHeader(id: try fields.integer(1), kind: kind, size: try fields.count(3))
    let chunk = try body.part(3)
    return .chunk(
      Chunk(
        header: header, offset: try chunk.count(2), isLast: try chunk.integer(1) & 1 == 1,
        body: try chunk.part(3).raw))
  }

  /// What follows ``encoded`` on the wire.
  var tail: UnsafeRawBufferPointer {
    if case .chunk(let chunk) = self { chunk.body } else { UnsafeRawBufferPointer(start: nil, count: 0) }
  }

  var encoded: ProtoWriter {
    switch self {
    case .request(let endpointID, let info):
      .frame(ofType: 1) {
        $0.add(1, endpointID)
        $0.add(2, info.name ?? "unnamed")
        $0.add(4, Int32.random(in: .min ... .max))
        $0.add(5, Self.wifiLAN)
        $0.add(6, info.encoded)
        $0.add(8, Int(QuickShareLimits.keepAliveInterval.seconds * 1000))
        $0.add(9, Int(QuickShareLimits.silence.seconds * 1000))
      }
    case .response(let accepts, let knowsSafeDisconnection):
      // Samsung needs every one of these.
      .frame(ofType: 2) {
        $0.add(1, accepts ? 0 : 8004)
        $0.add(3, accepts ? 1 : 2)
        $0.add(4) { $0.add(1, Self.android) }
        $0.add(5, 0)
        $0.add(7, knowsSafeDisconnection)
        $0.add(9, 600_000)
      }
    case .chunk(let chunk):
      .frame(ofType: 3) {
        $0.add(1, 1)
        $0.add(2, chunk.header.write)
        $0.add(3) {
          $0.add(1, chunk.isLast)
          $0.add(2, chunk.offset)
          if !chunk.body.isEmpty { $0.add(3, [], thenTail: chunk.body.count) }
        }
      }
    case .abandonment(let header, let offset):
      .frame(ofType: 3) {
        $0.add(1, 2)
        $0.add(2, header.write)
        $0.add(4) {
          $0.add(1, 2)
          $0.add(2, offset)
        }
      }
    case .keepAlive(let isAnswer, let number):
      .frame(ofType: 5) {
        $0.add(1, isAnswer)
        $0.add(2, number)
      }
    case .disconnection(let isRequest, let isAnswer):
      .frame(ofType: 6) {
        $0.add(1, isRequest)
        $0.add(2, isAnswer)
      }
    case .ignored: .frame(ofType: 0, nil)
    }
  }
}
