// Preloaded into Node under Wine, which sets these variables from its registry whatever it was given.
const profile = process.env.PALM_TEST_PROFILE;
Object.assign(process.env, {
  USERPROFILE: profile,
  APPDATA: `${profile}\\AppData\\Roaming`,
  LOCALAPPDATA: `${profile}\\AppData\\Local`,
});
delete process.env.HOME;
