import Nearby
import NearbyFrontEnd
import NearbyQuickShare
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer
import NearbyWeb

extension AppModel {
  /// Lists the devices nearby, and has the doctor look whenever there are none.
  func look() {
    (state.findings, state.lookingProblem) = (nil, nil)
    if state.devices.isEmpty { examineSoon() }
    start(.looking) { [self] in
      do {
        let setup = try await setup()
        try await relay { show in
          try await withSender(setup.diallingDevice(), options: setup.senderOptions) {
            try await $0.watchNearby(show)
          }
        } to: { (devices: [RemoteDevice]) in
          let wasEmpty = state.devices.isEmpty
          state.see(devices)
          if !state.devices.isEmpty { stop(.examining) } else if !wasEmpty { examineSoon() }
        }
      } catch {
        guard !Task.isCancelled else { return }
        state.see([])
        state.lookingProblem = Line.explaining(error)
      }
    }
  }

  private func examineSoon() {
    start(.examining) { [self] in
      try? await Task.sleep(for: AppLimits.emptyTime)
      guard !Task.isCancelled else { return }
      let findings = try? await setup().examine(for: AppLimits.doctorTime)
      if !Task.isCancelled { state.findings = findings ?? [] }
    }
  }

  func take(_ chosen: Chosen, for target: Target?) {
    if let target { return begin(.send(chosen, by: target.route), for: target) }
    state.chosen = chosen
    toolkit.show(.send)
  }

  func send(to target: Target) async {
    if let chosen = state.chosen { return begin(.send(chosen, by: target.route), for: target) }
    // It may go while the user chooses.
    let device = state.device(target)
    let paths = await toolkit.pick(.files)
    if !paths.isEmpty { begin(.send(.files(paths), by: target.route), for: target, lastSeenAs: device) }
  }

  func begin(_ purpose: Activity.Purpose, for target: Target, lastSeenAs earlier: RemoteDevice? = nil) {
    let device = state.device(target) ?? earlier
    guard device != nil || target == .phone else { return toolkit.toast("That device has gone") }
    let activity = Activity(number: nextNumber(), purpose, to: target, device: device)
    state.begin(activity)
    start(.activity(activity.number)) { [self] in
      let story = Story(activity)
      let outcome = await Result(awaiting: {
        try await relay(after: AppLimits.startTime) { show in
          try await self.run(story, telling: show)
        } to: {
          update($0)
        }
      })
      var ended = story.activity
      if case .failure(let error) = outcome { ended.end(error) } else { ended.end(nil) }
      update(ended)
      if target == .phone, ended.ending == .stopped {
        state.activities.removeAll { $0.number == ended.number }
      }
      // A failure is never left unseen.
      if ended.ending == .failed, !isOpen { toolkit.show(.send) }
      stop(.activity(activity.number))
    }
  }

  private func update(_ activity: Activity) {
    guard let index = state.activities.firstIndex(where: { $0.number == activity.number }) else { return }
    state.activities[index] = activity
  }

  @concurrent private nonisolated func run(
    _ story: Story, telling show: @escaping @Sendable (Activity) -> Void
  )
    async throws
  {
    let (setup, activity) = (try await setup(), story.activity)
    let page = activity.purpose == .upload ? try await UploadPage(in: folders, for: user) : nil
    let recorder = page?.keepsHistory ?? setup.reporting.keepsHistory ? recorder : nil
    let note: ServiceEvent.Handler = { event in
      recorder?.record(event)
      if case .transfer(_, .file(let file)) = event, file.status.isWhole { return }
      if case .transfer(_, .progress) = event, !story.isProgressDue() { return }
      story.change(telling: show) { activity in
        activity.note(event)
        if case .listening(let endpoint) = event {
          activity.picture = try? endpoint.url.map(QRCode.init)?.rows
        }
      }
    }
    switch (activity.purpose, activity.device) {
    case (.upload, _): try await page?.run(onEvent: note)
    case (.pair, nil): break
    case (.pair, let device?):
      try await withSender(setup.device(), options: setup.searchOptions) { sender in
        try await sender.pair(with: Recipient(device)) { peer, code in
          let question = Question.pairing(
            with: peer, details: ["Pairing with \(peer.text)"] + peer.pairingTerms(code: code))
          guard try await self.ask(Dialog(question, yes: "Pair")) != nil else { throw CancellationError() }
          story.change(telling: show) {
            $0.status = [Line("Waiting for it to confirm"), Line("Code \(code)", .code)]
          }
          return true
        }
      }
      story.change(telling: show) { $0.status = [Line("Paired", .success)] }
    case (.send(let chosen, let route), let recipient):
      let (payload, options) = try await setup.sending(chosen, by: route)
      async let loading = setup.diallingDevice()
      let source = try await payload.source()
      story.change(telling: show) { $0.note(source) }
      let device = try await loading
      let isWhole: Void? = try await setup.controlled(as: device, lasting: route == .page) { control in
        try await withSender(device, options: options) { event in
          control.board.note(event)
          note(event)
        } _: { sender in
          if let recipient {
            try await sender.send(source, to: Recipient(recipient))
          } else if route == .scan {
            let code = try QuickShareCode()
            let picture = try QRCode(code.url).rows
            story.change(telling: show) { ($0.picture, $0.status) = (picture, []) }
            try await sender.send(source, to: sender.recipient(scanning: code))
          } else {
            control.board.note(sharing: source.makeOffer().names)
            try await sender.publish(source)
          }
        }
      }
      if isWhole == nil { throw CancellationError() }
    }
  }
}

extension Target {
  /// Any phone can open a page.
  fileprivate var route: Chosen.Route { self == .phone ? .page : .device }
}

/// An activity, as the threads that work on it change it.
private final class Story: Sendable {
  private let state: Locked<Activity>
  private let nextProgress: Locked<ContinuousClock.Instant> = Locked(.now)

  init(_ activity: Activity) { state = Locked(activity) }

  var activity: Activity { state.withLock { $0 } }

  /// True once in each pause.
  func isProgressDue() -> Bool {
    nextProgress.withLock { next in
      guard .now >= next else { return false }
      next = .now + AppLimits.progressPause
      return true
    }
  }

  func change(telling show: (Activity) -> Void, _ body: (inout Activity) -> Void) {
    state.withLock { activity in
      body(&activity)
      show(activity)
    }
  }
}
