import NearbySystem

/// Writes DNS's wire format (RFC 1035 §4).
struct DNSEncoder {
  /// A pointer has 14 bits.
  private static let farthestPointer: Int = 0x3FFF

  private var writer: ByteWriter = ByteWriter()
  /// Where each name, and each of its endings, was first written.
  private var offsets: [DNSName: UInt16] = [:]

  static func encode(_ message: DNSMessage) -> [UInt8] {
    var encoder = DNSEncoder()
    encoder.write(message)
    return encoder.writer.bytes
  }

  /// A record's data. Names in it are not compressed, which simple resolvers and Avahi's API need.
  static func data(of record: DNSRecord) -> [UInt8] {
    switch record.content {
    case .address(let ip):
      return ip
    case .pointer(let target):
      return counted(target.labels) + [0]
    case .service(let port, let host):
      return [0, 0, 0, 0, UInt8(port >> 8), UInt8(port & 0xFF)] + counted(host.labels) + [0]
    case .text(let strings):
      return counted(strings.isEmpty ? [[]] : strings)
    case .onlyTypes(let types):
      let bits = types.map { Int($0.rawValue) }
      var bitmap = [UInt8](repeating: 0, count: (bits.max() ?? 0) / 8 + 1)
      for bit in bits { bitmap[bit / 8] |= 0x80 >> (bit % 8) }
      let firstBlock: [UInt8] = [0] + counted([bitmap])
      return counted(record.name.labels) + [0] + firstBlock
    }
  }

  private static func counted(_ strings: [[UInt8]]) -> [UInt8] { strings.flatMap { [UInt8($0.count)] + $0 } }

  private mutating func write(_ message: DNSMessage) {
    let kind = message.isResponse ? DNSMessage.Flag.response | DNSMessage.Flag.authoritative : 0
    writer.bigEndian(message.id)
    writer.bigEndian(kind | (message.isTruncated ? DNSMessage.Flag.truncated : 0))
    writer.bigEndian(UInt16(message.questions.count))
    let sections = [message.answers, message.authorities, message.additionals]
    for section in sections { writer.bigEndian(UInt16(section.count)) }
    for question in message.questions {
      write(question.name)
      writer.bigEndian(question.type.rawValue)
      writer.bigEndian(DNSMessage.internetClass)
    }
    for answer in sections.joined() {
      let data = Self.data(of: answer.record)
      write(answer.record.name)
      writer.bigEndian(answer.record.type.rawValue)
      writer.bigEndian(DNSMessage.internetClass | (answer.flushesCache ? DNSMessage.classFlag : 0))
      writer.bigEndian(answer.ttl)
      writer.bigEndian(UInt16(data.count))
      writer.raw(data)
    }
  }

  private mutating func write(_ name: DNSName) {
    guard let label = name.labels.first else { return writer.byte(0) }
    if let offset = offsets[name] { return writer.bigEndian(0xC000 | offset) }
    if writer.bytes.count <= Self.farthestPointer { offsets[name] = UInt16(writer.bytes.count) }
    writer.raw(Self.counted([label]))
    write(name.parent)
  }
}
