import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// All that the window knows. `screen` is what it makes of that, with no I/O.
struct AppState: Sendable {
  /// The newest of a list that may be very long.
  struct Excerpt<Element: Sendable>: Sendable {
    /// Newest first.
    var elements: [Element] = []
    var limit: Int = AppLimits.firstRows
    var hasMore: Bool = false
    var problem: [Line]?

    /// `newest` holds one more than the limit, if there is one.
    mutating func take(_ newest: Result<[Element], any Error>) {
      let found = (try? newest.get()) ?? []
      (elements, hasMore, problem) = (Array(found.prefix(limit)), found.count > limit, nil)
      if case .failure(let error) = newest { problem = Line.explaining(error) }
    }
  }

  var folders: SettingsFolder
  var dialogs: [Dialog] = []

  var chosen: Chosen?
  /// In the order in which they were first seen, so that none moves while something is dragged onto it.
  private(set) var devices: [RemoteDevice] = []
  var known: KnownDevices = KnownDevices()
  var activities: [Activity] = []
  /// Nil until the doctor has looked.
  var findings: [Finding]?
  var lookingProblem: [Line]?

  var programs: [ProgramStatus] = []
  /// The first of the `questions`, as far as they have stood still.
  var steadyQuestions: [Int] = []
  /// Nil until it is known, like the next.
  var unit: ReceiverUnit.State?
  var settings: ReceiverSettings?
  var settingsProblem: [Line]?
  /// Whether the background receiver has yet to read a changed setting.
  var needsRestart: Bool = false
  /// The switches that have been moved, until that has had its effect.
  var turning: [Action.Switched: Bool] = [:]
  var awaitsPairing: Bool = false

  var stoppedWatches: [WatchStatus] = []
  var history: Excerpt<HistoryEntry> = Excerpt()
  var trash: Excerpt<EarlierVersion> = Excerpt()

  init(folders: SettingsFolder) { self.folders = folders }

  var screen: Screen {
    Screen(pages: [sendPage, receivePage, pastPage], reminder: reminder, dialog: dialogs.first)
  }

  /// Those that other computers can reach, which an upload page is not.
  var receivers: [ProgramStatus] { programs.filter { $0.isReceiver && $0.port != nil } }

  /// What waits for an answer, oldest first.
  var questions: [TransferStatus] {
    programs.flatMap(\.transfers).filter { $0.state == .waiting }.sorted { $0.number < $1.number }
  }

  var watches: [WatchStatus] {
    let running = programs.flatMap { $0.watches ?? [] }
    return (running + stoppedWatches.filter { stopped in !running.contains { $0.number == stopped.number } })
      .sorted { $0.number < $1.number }
  }

  mutating func see(_ seen: [RemoteDevice]) {
    var others = Dictionary(seen.filter { !$0.isThisDevice }.map { ($0.key, $0) }) { first, _ in first }
    devices = (devices + seen).compactMap { others.removeValue(forKey: $0.key) }
    if !devices.isEmpty { findings = nil }
  }

  func device(_ target: Target) -> RemoteDevice? {
    devices.first { .device($0.key) == target } ?? activities.last { $0.target == target }?.device
  }

  /// Lists an activity in place of those of its target that are over.
  mutating func begin(_ activity: Activity) {
    activities.removeAll { $0.target == activity.target && !$0.isRunning }
    activities.append(activity)
  }
}

extension RemoteDevice {
  /// The same for as long as it is listed, and after it restarts. Without a key, only its address tells it from a namesake.
  var key: String { "\(protocolName) \(id?.description ?? addresses.first?.host ?? "") \(name)" }
}
