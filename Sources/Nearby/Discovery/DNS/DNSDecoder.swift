import NearbySystem

/// Reads DNS's wire format (RFC 1035 §4) from untrusted bytes.
struct DNSDecoder {
  /// The whole packet, into which compressed names point.
  private let packet: UnsafeRawBufferPointer
  private var reader: ByteReader

  init(_ packet: UnsafeRawBufferPointer) {
    self.packet = packet
    reader = ByteReader(packet)
  }

  /// Reads a message. Other classes and unknown types are skipped.
  mutating func message() throws(MalformedData) -> DNSMessage {
    var message = DNSMessage(asking: [], id: try number())
    let flags = try number()
    guard flags & DNSMessage.Flag.opcodeAndError == 0 else { throw MalformedData("not a standard message") }
    message.isResponse = flags & DNSMessage.Flag.response != 0
    message.isTruncated = flags & DNSMessage.Flag.truncated != 0
    let counts = (try number(), try number(), try number(), try number())
    for _ in 0..<counts.0 {
      let question = DNSQuestion(name: try name(), type: RecordType(rawValue: try number()))
      let questionClass = try number() & ~DNSMessage.classFlag
      if questionClass == DNSMessage.internetClass || questionClass == DNSMessage.anyClass {
        message.questions.append(question)
      }
    }
    message.answers = try answers(counts.1)
    message.authorities = try answers(counts.2)
    message.additionals = try answers(counts.3)
    return message
  }

  /// Reads all that is left as a record's data. Nil when the type is unknown.
  mutating func content(of type: RecordType) throws(MalformedData) -> DNSRecord.Content? {
    let content: DNSRecord.Content
    switch type {
    case .a: content = .address(Array(try reader.raw(4)))
    case .aaaa: content = .address(Array(try reader.raw(16)))
    case .ptr: content = .pointer(try name())
    case .srv:
      _ = try reader.raw(4)  // Priority and weight mean nothing when a service has one host.
      content = .service(port: try number(), host: try name())
    case .txt:
      var strings: [[UInt8]] = []
      while !reader.isAtEnd { strings.append(Array(try reader.raw(Int(try reader.byte())))) }
      content = .text(strings.filter { !$0.isEmpty })
    default: return nil
    }
    guard reader.isAtEnd else { throw MalformedData("a record is longer than its data") }
    return content
  }

  private mutating func answers(_ count: UInt16) throws(MalformedData) -> [DNSAnswer] {
    var answers: [DNSAnswer] = []
    for _ in 0..<count {
      let (name, type, recordClass) = (try name(), RecordType(rawValue: try number()), try number())
      let ttl = try reader.bigEndian(UInt32.self)
      var data = self
      data.reader = ByteReader(try reader.raw(Int(try number())))
      // A record's length says where the next one starts, so a bad one need not sink the rest.
      guard recordClass & ~DNSMessage.classFlag == DNSMessage.internetClass,
        let content = try? data.content(of: type)
      else { continue }
      answers.append(
        DNSAnswer(
          record: DNSRecord(name: name, content: content), ttl: ttl,
          flushesCache: recordClass & DNSMessage.classFlag != 0))
    }
    return answers
  }

  private mutating func number() throws(MalformedData) -> UInt16 { try reader.bigEndian() }

  private mutating func name() throws(MalformedData) -> DNSName {
    var labels: [[UInt8]] = []
    var size = 0
    var cursor = reader
    var jumps = 0
    while true {
      let length = Int(try cursor.byte())
      if length == 0 { break }
      if length <= DNSName.longestLabel {
        size += 1 + length
        guard size <= DNSName.longest else { throw MalformedData("a name is too long") }
        labels.append(Array(try cursor.raw(length)))
        continue
      }
      let target = (length & 0x3F) << 8 | Int(try cursor.byte())
      if jumps == 0 { reader = cursor }
      jumps += 1
      // An honest name has a label for each jump, so more jumps than could be labels are a loop.
      guard length >= 0xC0, jumps <= DNSName.longest / 2, target >= DNSMessage.headerSize,
        target < packet.count
      else { throw MalformedData("a name has a bad pointer") }
      cursor = ByteReader(UnsafeRawBufferPointer(rebasing: packet[target...]))
    }
    if jumps == 0 { reader = cursor }
    return DNSName(labels: labels)
  }
}
