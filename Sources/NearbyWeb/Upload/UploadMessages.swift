import FoundationEssentials
import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// What the page asks consent for.
struct UploadOffer: Decodable {
  struct Item: Decodable {
    let path: String
    /// Nil for a folder.
    let size: UInt64?
    /// Milliseconds since 1970.
    let modified: Double?
  }

  let name: String?
  let text: String?
  let items: [Item]?
  /// Random text that the browser keeps, by which it finds its unfinished files again.
  let browser: String?
  /// Random text that is new each time that the page is loaded.
  let page: String?

  /// - Throws: `invalidArgument` for anything that is no offer.
  init(decoding bytes: [UInt8]) throws {
    do {
      self = try JSONDecoder().decode(Self.self, from: Data(bytes))
    } catch {
      throw NearbyError(.invalidArgument, "the list of files cannot be read; reload the page", cause: error)
    }
  }

  /// - Throws: `invalidArgument` for an empty offer, and what `ForeignOffer` throws.
  func contents() throws -> ForeignOffer {
    guard items?.isEmpty == false || text?.isEmpty == false else {
      throw NearbyError(.invalidArgument, "there is nothing to send")
    }
    var contents = try ForeignOffer(items ?? [], text: text) { item in
      ForeignOffer.Item(
        named: item.path, item.size.map { .file(size: $0) } ?? .folder,
        modified: item.modified.flatMap(Self.timestamp))
    }
    contents.owner = browser
    return contents
  }

  private static func timestamp(milliseconds: Double) -> Timestamp? {
    guard let whole = Int64(exactly: milliseconds.rounded(.down)), whole >= 0 else { return nil }
    return Timestamp(seconds: whole / 1000, nanoseconds: UInt32(whole % 1000) * 1_000_000)
  }
}

/// Every answer to the page: how much of a file is held, what became of it, or why the upload has ended.
struct UploadAnswer: Encodable {
  var held: UInt64?
  /// The start and the end of the piece whose digest is wanted.
  var check: [UInt64]?
  var status: String?
  var savedAs: String?
  var reason: String?
  var error: String?
  /// For an offer: the files that are settled already, by index. The upload can end before the page asks about them.
  var results: [String: UploadAnswer]?
  /// Whether the upload is unknown, as after a restart, so that offering it again would carry on.
  var unknown: Bool?

  func response(_ status: UInt16 = 200) -> HTTPResponse {
    HTTPResponse(status, type: "application/json", (try? JSONEncoder().encode(self)) ?? Data())
  }
}

extension UploadAnswer {
  init(_ standing: ForeignReceiver.Standing) {
    switch standing {
    case .held(let count):
      self.init(held: count)
    case .settled(let result):
      self.init(
        status: result.status.description, savedAs: result.savedAs?.components.last?.description,
        reason: result.reason)
    }
  }
}

/// An error as a visitor is told of it. Paths on this machine are not for visitors.
struct UploadFailure {
  let status: UInt16
  let message: String

  init(_ error: any Error) {
    guard let error = error as? NearbyError else {
      (status, message) = (503, "the receiver has stopped")
      return
    }
    (status, message) =
      switch error.code {
      case .declined: (403, "the receiver declined: \(error.message)")
      case .invalidArgument, .protocolViolation: (400, error.message)
      case .tooLarge, .limitExceeded: (413, error.message)
      case .noSpace: (507, "there is no space for it on the receiver's disk")
      case .unwritableDestination: (500, "the receiver cannot write to its folder")
      default: (410, error.message)
      }
  }
}
