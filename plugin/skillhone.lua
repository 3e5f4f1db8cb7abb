-- Neovim's plugin managers look for a plugin at the top of a repository. Ours is in editors/nvim.
local folder = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h") .. "/editors/nvim"
vim.opt.runtimepath:append(folder)
dofile(folder .. "/plugin/skillhone.lua")
