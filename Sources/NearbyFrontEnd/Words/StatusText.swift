import Nearby
import NearbyService
import NearbySystem
package import NearbyTerminal

/// What programs report, in words.
extension ProgramStatus {
  package var text: TerminalText { RemoteDevice(name: name, id: DeviceID(id)).text }

  /// `visible to everyone for 9m 58s more`.
  package var reach: String {
    let who =
      switch visible.flatMap(Receiver.Visibility.init) {
      case .off: "off"
      case .everyone: "visible to everyone"
      default: limitedBy == Option.from.name ? "visible to chosen senders" : "visible to trusted devices"
      }
    let limit = visible == Receiver.Visibility.off.rawValue ? nil : limitedBy
    return who + whereabouts + (limit.map { " (--\($0))" } ?? "")
      + (secondsLeft.map { " for \(Quantity.duration(seconds: $0)) more" } ?? "")
  }

  /// Whether it would be visible to everyone, were it on another network.
  package var isOnStrangeNetwork: Bool { closedOn != nil && visible != Receiver.Visibility.everyone.rawValue }

  /// What keeps strangers out and how to let them in, if `nearpeer visible` can do that.
  package var visibilityAdvice: String? {
    let step = "to change that: nearpeer visible everyone"
    if isOnStrangeNetwork {
      return closedOn == [] ? nil : "no stranger can see or reach this receiver on this network; \(step)"
    }
    guard visible != Receiver.Visibility.everyone.rawValue else { return nil }
    let who = visible == Receiver.Visibility.off.rawValue ? "no device" : "no stranger"
    return "\(who) can reach this receiver, as 'nearpeer visible' has set; \(step)"
  }

  private var whereabouts: String {
    guard let openOn, let closedOn else { return "" }
    if openOn.isEmpty && closedOn.isEmpty { return " until it joins a network" }
    guard !isOnStrangeNetwork, !closedOn.isEmpty else { return " on this network" }
    return " on \(openOn.joined(separator: ", ")), but not on \(closedOn.joined(separator: ", "))"
  }

  package var heading: TerminalText {
    let place: TerminalText = folder.map { ", into \(TerminalText(sentence: $0))" } ?? ""
    return "\(text)\(port.map { " on port \($0)" } ?? "")\(place), \(reach)"
  }
}

extension TransferStatus {
  package var rows: [TerminalText] {
    let label: TerminalText = "\(number, .bold)  \(state.rawValue, state == .waiting ? .warning : .success)  "
    let words = lines.map(TerminalText.init(sentence:))
    return words.prefix(1).map { label + $0 } + words.dropFirst().map { "  " + $0 }
  }
}

extension StatusItem {
  package var rows: [TerminalText] {
    switch self {
    case .transfer(let transfer): transfer.rows
    case .watch(let watch): watch.rows
    case .share(let share): ["\(number, .bold)  \("sharing", .success)  \(share.names.title)"]
    }
  }

  /// What an answer was about: `from desk (3f2a9c01)`.
  package func subject(isIncoming: Bool) -> TerminalText {
    switch self {
    case .transfer(let transfer):
      "\(isIncoming || transfer.kind == .read ? "from" : "to") \(transfer.peer.device.text)"
    case .watch(let watch): "the watch of \(watch.names.title)"
    case .share(let share): "the share of \(share.names.title)"
    }
  }
}

extension ShareStatus {
  package var title: TerminalText { names.title }
}

extension WatchStatus {
  fileprivate var rows: [TerminalText] {
    let isWell = [Watch.State.current, .sending].contains { $0.description == state }
    let heading: TerminalText =
      "\(number, .bold)  \(state, isWell ? .success : .warning)  \(names.title) to \(peer.device.text)\(unit == nil ? "" : ", in the background")"
    return [heading] + remarks.map { "  " + $0 }
  }

  /// Since when it is not current, and what to do about that.
  var remarks: [TerminalText] {
    guard state != Watch.State.current.description else { return [] }
    var lines: [TerminalText] = lastCurrentTime?.localText.map { ["Last current at \($0)"] } ?? []
    if state == Watch.State.waiting.description { lines.append("The receiver is away") }
    if let unit, !running {
      lines.append("It does not run. To see why: \("journalctl --user -u \(unit)", .accent)")
      lines.append("To start it: \("systemctl --user start \(unit)", .accent)")
    }
    if heldRemovals > 0 {
      lines.append(
        "\(Quantity.count(heldRemovals, "removal")) held back; to let them go: \("nearpeer accept \(number)", .accent)"
      )
    }
    return lines
  }
}

extension [String] {
  fileprivate var title: TerminalText {
    guard let first else { return "nothing" }
    let rest: TerminalText = count == 2 ? " and \(self[1], .bold)" : count > 2 ? " and \(count - 1) more" : ""
    return "\(first, .bold)" + rest
  }
}
