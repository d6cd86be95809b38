import FoundationEssentials
import Nearby
import NearbyService
import NearbySystem

/// One line of JSON on a control socket. nearby-control(7) describes them.
protocol ControlMessage: Codable, Sendable {}

extension ControlMessage {
  static var currentVersion: Int { 1 }

  init(line: [UInt8]) throws {
    let decoder = JSONDecoder()
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    do {
      self = try decoder.decode(Self.self, from: Data(line))
    } catch {
      throw NearbyError(.protocolViolation, "that is not a message of nearby-control(7)")
    }
  }

  var line: [UInt8] {
    get throws {
      let encoder = JSONEncoder()
      encoder.keyEncodingStrategy = .convertToSnakeCase
      encoder.outputFormatting = .withoutEscapingSlashes
      return try Array(encoder.encode(self)) + [UInt8(ascii: "\n")]
    }
  }
}

/// What a client asks of a receiver or a sender.
package struct ControlRequest: ControlMessage, Equatable {
  package enum Verb: String, Codable, Sendable { case status, watch, pair, accept, decline, cancel, visible }

  var version: Int = Self.currentVersion
  package let request: Verb
  /// The transfer to act on, or the only one to report.
  package var number: Int?
  /// Whether to spell out every name of an offer.
  var full: Bool?
  var always: Bool?
  var dir: String?
  /// In place of `dir`, for a path that is not UTF-8.
  var dirHex: String?
  package var code: String?
  var visible: String?
  var seconds: Double?

  var folder: BytePath? {
    dirHex.flatMap { [UInt8](hex: $0) }.map { BytePath($0) } ?? dir.map { BytePath($0) }
  }
  var visibility: Receiver.Visibility? { visible.flatMap(Receiver.Visibility.init) }
}

extension ControlRequest {
  package init(_ verb: Verb, number: Int? = nil, code: String? = nil, inFull: Bool? = nil) {
    self.init(request: verb, number: number, full: inFull, code: code)
  }

  /// Refuses what only a yes to an offer or a pairing can carry.
  func checkIsPlain(for subject: String) throws(UsageError) {
    guard always == true || folder != nil || code != nil else { return }
    throw UsageError("this is \(subject); accept it without --always, --dir or --code")
  }

  /// Reads a client's line, and refuses whatever could not be carried out as it stands.
  init(checking line: [UInt8]) throws {
    struct Header: ControlMessage {
      let version: Int
    }
    func require(_ condition: Bool, _ rule: String) throws {
      guard condition else { throw NearbyError(.invalidArgument, rule) }
    }
    guard try Header(line: line).version == Self.currentVersion else {
      throw NearbyError(
        .unsupported, "this program speaks version \(Self.currentVersion) of nearby-control(7); restart it")
    }
    try self.init(line: line)
    try require(number != nil || ![.accept, .decline, .cancel].contains(request), "the number is missing")
    try require((dir ?? dirHex) == nil || folder?.isAbsolute == true, "the folder must be an absolute path")
    try require(request != .visible || visibility != nil, "'visible' must be everyone, trusted or off")
    try require(seconds.map((0...TimeSpan.forever.seconds).contains) ?? true, "'seconds' is out of range")
  }
}

extension ControlRequest {
  /// A yes to what waits. For a pairing it says that the user has compared the code.
  package init(accepting transfer: TransferStatus) {
    self.init(.accept, number: transfer.number, code: transfer.kind == .pair ? transfer.code : nil)
  }
}
