# Windows binds each import to one DLL by name, so no library can be preloaded in front of another.
# Instead, a drop-in's DLL also exports the functions that it lacks, as forwarders to the real
# library under a new name. The loader looks for that DLL only if a program imports one of them.

# clgemm_forward(<target> <real DLL> <prefix> <group>...)
# A group is "beginnings:endings", each a list with commas, and names every pair.
function(clgemm_forward target real prefix)
  set(text "EXPORTS\n")
  foreach(group ${ARGN})
    string(REGEX MATCH "^(.*):(.*)$" _ "${group}")
    string(REPLACE "," ";" beginnings "${CMAKE_MATCH_1}")
    string(REPLACE "," ";" endings "${CMAKE_MATCH_2}")
    foreach(beginning ${beginnings})
      foreach(ending ${endings})
        set(name ${prefix}${beginning}${ending})
        string(APPEND text "  ${name} = ${real}.${name}\n")
      endforeach()
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${target}.def CONTENT "${text}")
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${target}.def")
endfunction()

clgemm_forward(clgemm_clblas clBLAS_real clblas
  S,D,C,Z:gbmv,rotg,tbmv,tbsv,tpmv,tpsv,trmv
  S,D:rotm,rotmg,sbmv,spmv,spr,spr2,syr,syr2
  C,Z:hbmv,her,her2,hpmv,hpr,hpr2
  S,D,Cs,Zd:rot
  Add,Remove:ScratchImage
  Matrix:SizeInfo
  Create:Matrix,MatrixFromHost,MatrixWithLd
  Copy,Read,Write:MatrixAsync
  Copy,Fill,Read,Write:Matrix,SubMatrix,SubMatrixAsync,Vector,VectorAsync)

clgemm_forward(clgemm_clblast clblast_real CLBlast
  S,D,C,Z,H:axpyBatched,col2im,gbmv,had,im2col,omatcopy,tbmv,tpmv,trmv
  S,D,C,Z:tbsv,tpsv
  S,D,H:convgemm,sbmv,spmv,spr,spr2,syr,syr2
  S,D:rot,rotg,rotm,rotmg
  C,Z:hbmv,her,her2,hpmv,hpr,hpr2
  S,D,Sc,Dz,H:sum
  iS,iD,iC,iZ,iH:max,min
  iH:amax,amin
  H:asum,axpy,copy,dot,gemv,ger,nrm2,scal,swap,symm,symv,syr2k,syrk,trmm
  Clear,Fill:Cache
  Override:Parameters)
