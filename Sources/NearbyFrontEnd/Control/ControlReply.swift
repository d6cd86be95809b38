package import Nearby
package import NearbyService
package import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// How a receiver or a sender stands, which is its answer to every request that succeeds.
package struct ProgramStatus: Codable, Sendable {
  package let name: String
  package let id: String
  package var port: UInt16?
  /// Nil where nothing is saved.
  package var folder: String?
  /// Who can reach it, by its options and `nearpeer visible` together. Nil for a sender.
  package var visible: String?
  /// The option that keeps strangers out, if one does.
  var limitedBy: String?
  /// For a receiver that goes by networks, while its setting is `everyone`: the interfaces on which that holds, and
  /// those on which it does not.
  package var openOn: [String]?
  package var closedOn: [String]?
  /// Until `visible` changes back.
  package var secondsLeft: Double?
  package var transfers: [TransferStatus] = []
  /// The last devices whose offers were not taken, oldest first.
  var declined: [PeerStatus] = []
  /// One for each recipient, all with one number.
  package var watches: [WatchStatus]?
  package var share: ShareStatus?
  package var page: PageStatus?

  package var isReceiver: Bool { visible != nil }

  /// All in it that has a number.
  package var items: [StatusItem] {
    (watches ?? []).map(StatusItem.watch) + [share].compactMap { $0.map(StatusItem.share) }
      + transfers.map(StatusItem.transfer)
  }
}

/// Something that `nearpeer` lists, and acts on by its number.
package enum StatusItem: Sendable {
  case transfer(TransferStatus)
  case watch(WatchStatus)
  case share(ShareStatus)

  package var number: Int {
    switch self {
    case .transfer(let transfer): transfer.number
    case .watch(let watch): watch.number
    case .share(let share): share.number
    }
  }

  package var transfer: TransferStatus? { if case .transfer(let transfer) = self { transfer } else { nil } }
}

/// How one copy stands.
package struct WatchStatus: Codable, Sendable {
  package let number: Int
  package let peer: PeerStatus
  package let names: [String]
  package let state: String
  /// In seconds since 1970.
  var lastCurrent: Int64?
  package var heldRemovals: Int = 0
  /// The systemd unit of a background watch.
  package var unit: String?
  package var running: Bool = true

  package var lastCurrentTime: Timestamp? { lastCurrent.map { Timestamp(seconds: $0) } }
  package var isCurrent: Bool { state == Watch.State.current.description }
  package var isSending: Bool { state == Watch.State.sending.description }
  package var isAway: Bool { state == Watch.State.waiting.description }
}

extension WatchStatus {
  init(_ watch: Watch, number: Int, as job: RunningJob?) {
    let status = watch.status
    self.init(
      number: number, peer: (watch.peer.id == nil ? job?.peer : nil) ?? PeerStatus(watch.peer),
      names: watch.names.map(\.asText),
      state: status.state.description, lastCurrent: status.lastCurrentTime?.seconds ?? job?.earlierCurrent,
      heldRemovals: status.heldRemovals, unit: job.map { BackgroundWatch.unitName(of: $0.number) })
  }

  /// `watch` is nil if its unit cannot be read.
  init(stopped watch: BackgroundWatch?, number: Int, lastCurrent: Int64?) {
    self.init(
      number: number, peer: watch?.peer ?? PeerStatus(RemoteDevice(name: "?", id: nil)),
      names: watch?.names ?? ["?"],
      state: Watch.State.behind.description, lastCurrent: lastCurrent,
      unit: BackgroundWatch.unitName(of: number),
      running: false)
  }
}

/// What others may fetch, from a share or a page.
package struct ShareStatus: Codable, Sendable {
  package let number: Int
  package let names: [String]
}

/// Where a program's web page is.
package struct PageStatus: Codable, Sendable {
  package let url: String
  /// Those of its certificate, unless it is plain HTTP.
  package let fingerprint: String?
  package let pin: String?

  package init?(_ endpoint: Endpoint) {
    guard let url = endpoint.url else { return nil }
    (self.url, fingerprint, pin) = (url, endpoint.certificate?.fingerprint.hex, endpoint.certificate?.pin)
  }
}

extension FileName {
  var asText: String { String(decoding: bytes, as: UTF8.self) }
}

struct ControlReply: ControlMessage {
  struct Failure: Codable, Sendable {
    let code: String
    let message: String
  }

  var version: Int = Self.currentVersion
  var receiver: ProgramStatus?
  var sender: ProgramStatus?
  var error: Failure?

  /// The status, or else the program's error.
  var status: ProgramStatus {
    get throws {
      if let error { throw NearbyError(NearbyError.Code(rawValue: error.code), error.message) }
      guard let status = receiver ?? sender else {
        throw NearbyError(.protocolViolation, "an answer is empty")
      }
      return status
    }
  }
}

extension ControlReply {
  init(_ status: ProgramStatus) {
    self.init(receiver: status.isReceiver ? status : nil, sender: status.isReceiver ? nil : status)
  }
}

package struct PeerStatus: Codable, Equatable, Sendable {
  let name: String
  let id: String?

  package var device: RemoteDevice { RemoteDevice(name: name, id: id.flatMap { DeviceID($0) }) }

  init(_ device: RemoteDevice) { (name, id) = (device.name, device.id?.description) }
}

/// An offer that waits, or a transfer that runs.
package struct TransferStatus: Codable, Sendable {
  package enum State: String, Codable, Sendable { case waiting, running }
  package enum Kind: String, Codable, Sendable { case files, text, pair, read }

  package let number: Int
  package let state: State
  package let kind: Kind
  package let peer: PeerStatus
  package let names: [String]
  package let otherNames: Int
  package let intent: String
  /// Nil from a receiver of an earlier version, like `isWatch`.
  package let features: [String]?
  package let isWatch: Bool?
  package let replacesFiles: Bool
  package let code: String?
  package let doneBytes: UInt64
  package let totalBytes: UInt64?
  /// All of it in words, with a peer's text escaped. While it waits, this is what a yes covers.
  package let lines: [String]
  /// The warnings among the lines. Nil from a receiver of an earlier version.
  package let warnings: [String]?

  init(_ entry: TransferBoard.Entry, inFull: Bool) {
    let (transfer, offer) = (entry.transfer, entry.transfer.offer)
    number = entry.number ?? 0
    state = entry.isRunning ? .running : .waiting
    kind =
      transfer.isPairing
      ? .pair : transfer.isReadRequest ? .read : offer.names.isEmpty && offer.text != nil ? .text : .files
    peer = PeerStatus(transfer.peer)
    names = offer.names.prefix(inFull ? .max : FrontEndLimits.namesShown).map(\.asText)
    otherNames = offer.names.count - names.count + offer.otherNameCount
    intent = offer.intent.description
    (features, isWatch) = (offer.features.words, offer.isWatch)
    replacesFiles = transfer.replacesFiles
    code = transfer.code?.digits
    doneBytes = entry.progress?.doneBytes ?? 0
    totalBytes = transfer.isPairing ? 0 : offer.byteCount
    warnings = entry.isRunning ? [] : transfer.warnings.map(\.line.plain)
    let brief = entry.isRunning ? [entry.activity] : transfer.consentDetails
    let whole = inFull && !transfer.isPairing
    lines = (whole ? (entry.isRunning ? brief : transfer.consentTerms) + offer.contents : brief).map(\.plain)
  }
}

extension NearbyError.Code {
  /// No transfer has that number, or it is past the state that the request needs.
  static let unknownTransfer: Self = Self(rawValue: "unknown_transfer")
  static let wrongCode: Self = Self(rawValue: "wrong_code")
}

extension NearbyError {
  package static func unknownTransfer(_ number: Int) -> NearbyError {
    NearbyError(
      .unknownTransfer,
      "no offer, transfer, watch or share has the number \(number) now; see 'nearpeer status'")
  }
}
