import Nearby
import NearbyService
import NearbySystem

/// Keeps a receiver's visibility in step with its user's word, the time and the networks.
final class ReceiverReach: Sendable {
  let receiver: Receiver

  private let goesByNetworks: Bool
  private let onChange: @Sendable () -> Void
  private let rules: Locked<ReachRules> = Locked(ReachRules())
  private let timer: Locked<Task<Void, Never>?> = Locked(nil)

  init(of receiver: Receiver, goesByNetworks: Bool, onChange: @escaping @Sendable () -> Void) {
    (self.receiver, self.goesByNetworks, self.onChange) = (receiver, goesByNetworks, onChange)
    if goesByNetworks { receiver.open(to: .everyone, on: .nowhere) }
  }

  func describe(in status: inout ProgramStatus) {
    let rules = rules.withLock { $0 }
    status.secondsLeft = rules.interval.map { max(0, ($0.end - .now).seconds).rounded(.up) }
    status.visible = rules.visibility.rawValue
    guard goesByNetworks, rules.visibility == .everyone else { return }
    status.openOn = rules.joined.filter(rules.isOpen).map(\.interface)
    status.closedOn = rules.joined.filter { !rules.isOpen($0) }.map(\.interface)
    if !rules.isOpenHere { status.visible = Receiver.Visibility.trusted.rawValue }
  }

  func restore(from settings: SettingsFolder) async throws {
    let (stored, here) = (try await StoredVisibility.load(from: settings), await networksHere())
    change { rules in
      (rules.lasting, rules.open, rules.joined) = (stored.lasting ?? .everyone, stored.networks, here)
      if let interval = stored.interval(at: .now) {
        rules.set(interval.visibility, until: .now + interval.timeLeft)
      }
    }
    startTimer()
    // A failure is told when the networks are followed.
    try? await openFirstNetwork(storingIn: settings)
  }

  /// After `time`, the last setting that had no time holds again.
  func set(_ visibility: Receiver.Visibility, for time: Duration?) async {
    let here = await networksHere()
    change { rules in
      rules.see(here)
      rules.set(visibility, until: time.flatMap { $0 < TimeSpan.forever ? .now + $0 : nil })
    }
    startTimer()
  }

  func followNetworks(storingIn settings: SettingsFolder, telling user: any User) async {
    guard goesByNetworks else { return }
    let hasNews = Monitor(false)
    let monitor = try? InterfaceMonitor(withRouters: true) { hasNews.update { $0 = true } }
    var (lastHail, hasWarned): (ContinuousClock.Instant?, Bool) = (nil, false)
    repeat {
      hasNews.update { $0 = false }
      _ = monitor?.takeChange()
      let hails = lastHail.map { $0 + FrontEndLimits.hailPause <= .now } ?? true
      let here = JoinedNetwork.all(hailing: hails)
      if here.contains(where: \.awaitsRouter) { lastHail = hails ? .now : lastHail } else { lastHail = nil }
      let isSettled = change { $0.see(here, at: .now) }
      do {
        try await openFirstNetwork(storingIn: settings)
      } catch {
        if !exchange(&hasWarned, with: true) { user.warn("this network stays a strange one: \(error)") }
      }
      let patience = !isSettled ? FrontEndLimits.routerWait : lastHail.map { _ in FrontEndLimits.hailPause }
      _ = try? await withTimeout(patience) { try await hasNews.waitUntil { $0 } }
    } while (try? await Task.sleep(for: FrontEndLimits.networkPause)) != nil
  }

  /// It opens only once that is stored, or every restart would find a first network.
  private func openFirstNetwork(storingIn settings: SettingsFolder) async throws {
    guard let first = rules.withLock({ $0.firstNetworks }) else { return }
    try await StoredVisibility.storeFirst(first, in: settings)
    let stored = try await StoredVisibility.load(from: settings)
    change { if $0.open.awaitsFirst { $0.open = stored.networks } }
  }

  private func networksHere() async -> [JoinedNetwork] {
    goesByNetworks ? await JoinedNetwork.identified() : []
  }

  private func startTimer() {
    timer.withLock { timer in
      timer?.cancel()
      timer = rules.withLock { $0.interval?.end }.map { end in
        Task {
          _ = try? await withTimeout(end - .now) { try await Promise<Void>().value }
          guard !Task.isCancelled else { return }
          self.change { if $0.interval?.end == end { $0.interval = nil } }
        }
      }
    }
  }

  /// Tells the receiver under the lock, so that an older state cannot overtake a newer.
  @discardableResult
  private func change<Value>(_ body: (inout ReachRules) -> Value) -> Value {
    let loopback =
      goesByNetworks ? (try? NetworkInterface.all())?.first { $0.flags.contains(.loopback) } : nil
    let (value, hasChanged) = rules.withLock { rules in
      let before = rules
      let value = body(&rules)
      receiver.open(
        to: rules.visibility,
        on: goesByNetworks ? rules.exposure(besides: loopback.map(Attachment.init)) : .everywhere)
      return (value, rules != before)
    }
    if hasChanged { onChange() }
    return value
  }
}
