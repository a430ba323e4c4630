targets: [claude]
sources:
  acme/kit:
    ref: main
    skills: [tdd]
