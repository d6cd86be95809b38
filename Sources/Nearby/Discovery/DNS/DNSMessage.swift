import NearbySystem

/// A multicast DNS query or response, with only the records that discovery understands.
struct DNSMessage: Equatable, Sendable {
  enum Flag {
    static let response: UInt16 = 0x8000
    static let authoritative: UInt16 = 0x0400
    static let truncated: UInt16 = 0x0200
    static let opcodeAndError: UInt16 = 0x780F
  }

  static let internetClass: UInt16 = 1
  static let anyClass: UInt16 = 255
  /// The top bit of a class: "flush the cache" in a record, "unicast is welcome" in a question.
  static let classFlag: UInt16 = 0x8000
  static let headerSize: Int = 12

  var id: UInt16 = 0
  var isResponse: Bool = false
  /// In a query, more known answers follow in other packets.
  var isTruncated: Bool = false
  var questions: [DNSQuestion] = []
  /// In a query, the answers that the asker already knows.
  var answers: [DNSAnswer] = []
  /// In a query, the records that the asker is about to claim.
  var authorities: [DNSAnswer] = []
  var additionals: [DNSAnswer] = []

  init(asking questions: [DNSQuestion], knowing answers: [DNSAnswer] = [], id: UInt16 = 0) {
    self.id = id
    self.questions = questions
    self.answers = answers
  }

  init(answering answers: [DNSAnswer], adding additionals: [DNSAnswer] = []) {
    isResponse = true
    self.answers = answers
    self.additionals = additionals
  }

  init(decoding bytes: UnsafeRawBufferPointer) throws(MalformedData) {
    var decoder = DNSDecoder(bytes)
    self = try decoder.message()
  }

  var encoded: [UInt8] { DNSEncoder.encode(self) }

  /// The message in packets of at most `size` bytes, unless a single record is larger.
  ///
  /// Additional records and known answers only save traffic, so they go before anything is split.
  func packets(ofAtMost size: Int) -> [[UInt8]] {
    let whole = encoded
    guard whole.count > size else { return [whole] }
    var (first, second) = (self, self)
    if !additionals.isEmpty {
      first.additionals = []
      return first.packets(ofAtMost: size)
    } else if !isResponse && !answers.isEmpty {
      first.answers.removeLast((answers.count + 1) / 2)
      return first.packets(ofAtMost: size)
    } else if answers.count > 1 {
      first.answers.removeLast(answers.count / 2)
      second.answers.removeFirst(first.answers.count)
    } else if !isResponse && questions.count > 1 {
      first.questions.removeLast(questions.count / 2)
      second.questions.removeFirst(first.questions.count)
    } else {
      return [whole]
    }
    return first.packets(ofAtMost: size) + second.packets(ofAtMost: size)
  }
}
